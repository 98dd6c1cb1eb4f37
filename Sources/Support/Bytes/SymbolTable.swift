/// A short name in a record, such as a channel. It stands for its bytes in a ``SymbolTable``.
@usableFromInline package struct Symbol: Hashable, Sendable {
    @usableFromInline let index: UInt32

    @inlinable init(index: UInt32) { self.index = index }

    /// The empty name, which events use for a field they lack.
    @inlinable package static var none: Symbol { Symbol(index: 0) }

    /// As the key of a ``NumberMap``.
    @inlinable package var key: Int { Int(index) }

    @inlinable package init(key: Int) { index = UInt32(key) }

    @inlinable package static func == (a: Symbol, b: Symbol) -> Bool { a.index == b.index }
}

/// Interns names, so that records are small and compare them without reading them.
package struct SymbolTable: ~Copyable {
    /// The bytes that further names may take. Once they are spent, all new names are one.
    package var allowance: Int = .max

    private var names: Table<Bytes> = Table()
    private var fingerprints: Table<UInt64> = Table()
    /// Open addressing, at most half full. Zero marks a vacancy, since the empty name is never looked up.
    private var buckets: Table<UInt32> = Table(repeating: 0, count: 64)
    /// The copies of a broadcast ask for one name over and over.
    private var latest: Int = 0

    package init() {
        names.append(Bytes())
        fingerprints.append(0)
    }

    package subscript(symbol: Symbol) -> Bytes { names[Int(symbol.index)] }

    package func spells(_ symbol: Symbol, as name: Span<UInt8>) -> Bool { isNamed(symbol.key, name) }

    /// Depends on the name alone, whereas the symbol depends on what was interned before it.
    package func fingerprint(of symbol: Symbol) -> UInt64 { fingerprints[Int(symbol.index)] }

    package mutating func intern(_ name: Span<UInt8>) -> Symbol {
        if name.isEmpty { return .none }
        if !isNamed(latest, name) { latest = search(for: name).key }
        return Symbol(index: UInt32(truncatingIfNeeded: latest))
    }

    @inline(never) private mutating func search(for name: Span<UInt8>) -> Symbol {
        var hash = Fingerprint()
        hash.addInline(name)
        let bucket = bucket(for: hash.value) { fingerprints[$0] == hash.value && isNamed($0, name) }
        return buckets[bucket] != 0 ? Symbol(index: buckets[bucket]) : add(name, hash.value, to: bucket)
    }

    @inline(never) private mutating func add(_ name: Span<UInt8>, _ fingerprint: UInt64, to bucket: Int) -> Symbol {
        guard allowance > 0 || name.equals("(too many names)") else { return internOverflow() }
        allowance -= name.count + 64

        let index = UInt32(names.count)
        names.append(Bytes(copying: name))
        fingerprints.append(fingerprint)
        buckets[bucket] = index
        if names.count * 2 > buckets.count { grow() }
        return Symbol(index: index)
    }

    private mutating func internOverflow() -> Symbol {
        let name: Bytes = "(too many names)"
        return intern(name.span)
    }

    @inline(__always) private func isNamed(_ index: Int, _ name: Span<UInt8>) -> Bool { name.equals(names[index].span) }

    /// The bucket whose entry matches, or else the first vacancy.
    @inline(__always) private func bucket(for fingerprint: UInt64, where matches: (Int) -> Bool) -> Int {
        let mask = buckets.count &- 1
        var bucket = Int(truncatingIfNeeded: fingerprint) & mask
        while buckets[bucket] != 0 && !matches(Int(buckets[bucket])) { bucket = (bucket &+ 1) & mask }
        return bucket
    }

    private mutating func grow() {
        buckets = Table(repeating: 0, count: buckets.count * 2)
        for index in 1..<names.count {
            let vacancy = bucket(for: fingerprints[index]) { _ in false }
            buckets[vacancy] = UInt32(index)
        }
    }
}
