/// A dictionary whose order depends only on what was done to it, and whose keys can be walked as one array.
@usableFromInline package struct OrderedTable<Key: Hashable, Value> {
    @usableFromInline package var keys: [Key] = []
    @usableFromInline package var values: [Value] = []
    @usableFromInline var positions: [Key: Int] = [:]

    @inlinable package init() {}

    @inlinable package subscript(key: Key) -> Value? { positions[key].map { values[$0] } }

    @inlinable package func position(of key: Key) -> Int? { positions[key] }

    @inlinable package mutating func set(_ value: Value, for key: Key) {
        if let position = positions[key] {
            values[position] = value
        } else {
            positions[key] = keys.count
            keys.append(key)
            values.append(value)
        }
    }

    /// Changes an entry where it lies, if there is one.
    @inlinable @inline(__always) @discardableResult
    package mutating func update<Result>(_ key: Key, _ change: (inout Value) -> Result?) -> Result? {
        guard let position = positions[key] else { return nil }
        return change(&values[position])
    }

    /// The last entry takes the place of the one removed.
    @inlinable @discardableResult package mutating func remove(_ key: Key) -> Value? {
        guard let position = positions.removeValue(forKey: key) else { return nil }
        keys.swapAt(position, keys.count - 1)
        values.swapAt(position, values.count - 1)
        keys.removeLast()
        if position < keys.count { positions[keys[position]] = position }
        return values.removeLast()
    }
}
