/// The memory behind ``Bytes``. Its header is its capacity.
@usableFromInline final class ByteStorage: ManagedBuffer<Int, UInt8> {
    /// Only its address counts, which is near those of the program's literals.
    @usableFromInline nonisolated(unsafe) static var landmark: UInt8 = 0

    /// What the offset of a literal counts from, since a literal has no storage.
    @inlinable static var literalBase: UInt {
        withUnsafeMutablePointer(to: &landmark) { UInt(bitPattern: $0) } &- 1 << 31
    }

    @usableFromInline static func make(capacity: Int) -> ByteStorage {
        precondition(capacity <= UInt32.max)
        return unsafeDowncast(create(minimumCapacity: capacity) { _ in capacity }, to: ByteStorage.self)
    }

    @inlinable var start: UnsafeMutablePointer<UInt8> { withUnsafeMutablePointerToElements { $0 } }
}
