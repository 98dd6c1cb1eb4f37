/// Finds an element's place in its owner's array or table by a hash. The keys stay in the elements, so an entry takes
/// eight bytes here, and an empty index takes no memory.
@usableFromInline package struct HashIndex {
    @usableFromInline struct Bucket {
        /// The highest bits of the mixed hash, which also say where the entry belongs.
        @usableFromInline var tag: UInt32 = 0
        /// Negative in a vacant bucket.
        @usableFromInline var place: Int32 = -1
    }

    /// Open addressing, a power of two long and at most three quarters full.
    @usableFromInline var buckets: [Bucket] = []
    @usableFromInline package private(set) var count: Int = 0

    @usableFromInline package init() {}

    /// `isMeant` tells apart the elements whose hashes are alike.
    @inlinable package func place(hash: Int, where isMeant: (Int) -> Bool) -> Int? {
        position(hash: hash, where: isMeant).map { Int(buckets[$0].place) }
    }

    /// For an element that is not there yet.
    @usableFromInline package mutating func insert(_ place: Int, hash: Int) {
        if 4 * (count + 1) > 3 * buckets.count { grow() }
        put(Bucket(tag: Self.tag(of: hash), place: Int32(place)))
        count += 1
    }

    /// The element has moved.
    @usableFromInline package mutating func replace(_ place: Int, with other: Int, hash: Int) {
        if let position = position(hash: hash, where: { $0 == place }) { buckets[position].place = Int32(other) }
    }

    /// Returns false if it was not there.
    @usableFromInline @discardableResult package mutating func remove(_ place: Int, hash: Int) -> Bool {
        guard var hole = position(hash: hash, where: { $0 == place }) else { return false }
        // Those that had to pass the hole move back into it, so that no search ends early.
        let mask = buckets.count - 1
        var next = following(hole)
        while buckets[next].place >= 0 {
            if (next - home(of: buckets[next].tag)) & mask >= (next - hole) & mask {
                buckets[hole] = buckets[next]
                hole = next
            }
            next = following(next)
        }
        buckets[hole] = Bucket()
        count -= 1
        return true
    }

    @inlinable func position(hash: Int, where isMeant: (Int) -> Bool) -> Int? {
        guard count > 0 else { return nil }
        let tag = Self.tag(of: hash)
        var position = home(of: tag)
        while buckets[position].place >= 0 {
            if buckets[position].tag == tag, isMeant(Int(buckets[position].place)) { return position }
            position = following(position)
        }
        return nil
    }

    @inlinable static func tag(of hash: Int) -> UInt32 {
        UInt32(truncatingIfNeeded: (UInt(bitPattern: hash) &* 0x9e37_79b9_7f4a_7c15) >> 32)
    }

    @inlinable func home(of tag: UInt32) -> Int { (Int(tag) &* buckets.count) >> 32 }

    @inlinable func following(_ position: Int) -> Int { (position &+ 1) & (buckets.count &- 1) }

    private mutating func put(_ bucket: Bucket) {
        var position = home(of: bucket.tag)
        while buckets[position].place >= 0 { position = following(position) }
        buckets[position] = bucket
    }

    @inline(never) private mutating func grow() {
        let old = buckets
        buckets = Array(repeating: Bucket(), count: max(4, 2 * old.count))
        for bucket in old where bucket.place >= 0 { put(bucket) }
    }
}

/// A key that hashes in a few instructions, where `Hasher` takes hundreds. The hash must not reach any behaviour.
@usableFromInline package protocol QuickHashable: Equatable {
    var quickHash: Int { get }
}

extension QuickHashable where Self: Hashable {
    /// For a key that is seldom looked up.
    @inlinable package var quickHash: Int { hashValue }
}

extension Int: QuickHashable {
    @inlinable package var quickHash: Int { self }
}

extension Bytes: QuickHashable {
    @inlinable package var quickHash: Int { key }
}

extension Symbol: QuickHashable {
    @inlinable package var quickHash: Int { key }
}
