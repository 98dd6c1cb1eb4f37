/// A dictionary for keys that are numbers or fingerprints. It hashes with one multiplication, where `Dictionary`
/// takes hundreds of instructions, and it costs nothing while empty.
@usableFromInline package struct NumberMap<Value> {
    /// A search reads only the key, since even a look at an optional value may copy all of it.
    @usableFromInline struct Slot {
        @usableFromInline var key: Int = NumberMap.vacant
        @usableFromInline var value: Value?

        @inlinable init() {}
    }

    /// Marks a vacancy, where an optional key would make most slots half as large again. No counter comes to it, and a
    /// fingerprint is no likelier to than to equal another.
    @inlinable static var vacant: Int { -0x6a09_e667_f3bc_c909 }

    /// Open addressing, a power of two long and at most half full.
    @usableFromInline var slots: [Slot] = []
    @usableFromInline var used: Int = 0

    @inlinable package init() {}

    @inlinable package var count: Int { used }
    @inlinable package var isEmpty: Bool { used == 0 }
    /// In the order of their keys.
    @inlinable package var entries: [(key: Int, value: Value)] {
        slots.compactMap { slot in slot.value.map { (slot.key, $0) } }.sorted { $0.0 < $1.0 }
    }

    /// In an order that depends only on what was done to the map.
    @inlinable package var keys: [Int] { slots.indices.map { slots[$0].key }.filter { $0 != Self.vacant } }

    @inlinable package subscript(key: Int) -> Value? { used == 0 ? nil : slots[position(of: key)].value }

    @inlinable package mutating func set(_ value: consuming Value, for key: Int) {
        if 2 * (used + 1) > slots.count { grow() }
        let position = position(of: key)
        if slots[position].key == Self.vacant { used += 1 }
        slots[position].key = key
        slots[position].value = value
    }

    /// Changes an entry where it lies, if there is one.
    @inlinable @inline(__always) @discardableResult
    package mutating func update<Result, Failure>(_ key: Int, _ change: (inout Value) throws(Failure) -> Result)
        throws(Failure) -> Result?
    {
        guard used > 0, case let position = position(of: key), slots[position].key != Self.vacant else { return nil }
        return try change(&slots[position].value!)
    }

    /// The same, making the entry if there is none.
    @inlinable @inline(__always) @discardableResult
    package mutating func update<Result>(
        _ key: Int, default make: @autoclosure () -> Value, _ change: (inout Value) -> Result
    ) -> Result {
        if used == 0 || slots[position(of: key)].key == Self.vacant { set(make(), for: key) }
        return change(&slots[position(of: key)].value!)
    }

    @inlinable @discardableResult package mutating func remove(_ key: Int) -> Value? {
        guard used > 0, case var hole = position(of: key), slots[hole].key != Self.vacant else { return nil }
        slots[hole].key = Self.vacant
        let removed = slots[hole].value.take()
        used -= 1
        // Those that had to pass the hole move back into it, so that no search ends early.
        let mask = slots.count - 1
        var next = (hole + 1) & mask
        while case let key = slots[next].key, key != Self.vacant {
            if (next - home(of: key)) & mask >= (next - hole) & mask {
                slots.swapAt(hole, next)
                hole = next
            }
            next = (next + 1) & mask
        }
        return removed
    }

    @inlinable func home(of key: Int) -> Int {
        Int(
            truncatingIfNeeded: (UInt(bitPattern: key) &* 0x9e37_79b9_7f4a_7c15)
                &>> (slots.count.leadingZeroBitCount &+ 1))
    }

    /// Where the key is, or else where it would go.
    @inlinable func position(of key: Int) -> Int {
        var position = home(of: key)
        while case let other = slots[position].key, other != key, other != Self.vacant {
            position = (position &+ 1) & (slots.count &- 1)
        }
        return position
    }

    @inlinable @inline(never) mutating func grow() {
        let count = max(4, slots.count * 2)
        var old: [Slot] = Array(capacity: count) { empty in for _ in 0..<count { empty.append(Slot()) } }
        swap(&old, &slots)
        for index in old.indices where old[index].key != Self.vacant {
            let position = position(of: old[index].key)
            swap(&old[index], &slots[position])
        }
    }
}
