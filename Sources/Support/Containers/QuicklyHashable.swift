/// A key that `Dictionary` and `Set` hash with a multiplication or two, where `Hasher` takes 150 instructions.
@usableFromInline package protocol QuicklyHashable: Hashable {
    /// Adds all that tells it from other keys.
    func add(to fingerprint: inout Fingerprint)
}

extension QuicklyHashable {
    /// What the standard library's tables ask of a key. The seed is the address of the table, which no peer knows.
    @inlinable @inline(__always) public func _rawHashValue(seed: Int) -> Int {
        var fingerprint = Fingerprint()
        fingerprint.add(UInt64(truncatingIfNeeded: seed), 0)
        add(to: &fingerprint)
        return fingerprint.key
    }
}
