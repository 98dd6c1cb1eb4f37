/// A dictionary whose order depends only on what was done to it, and whose keys can be walked as one array.
package struct OrderedTable<Key: Hashable, Value> {
    package private(set) var keys: [Key] = []
    package private(set) var values: [Value] = []
    private var positions: [Key: Int] = [:]

    package init() {}

    package subscript(key: Key) -> Value? { positions[key].map { values[$0] } }

    package mutating func set(_ value: Value, for key: Key) {
        if let position = positions[key] {
            values[position] = value
        } else {
            positions[key] = keys.count
            keys.append(key)
            values.append(value)
        }
    }

    /// The last entry takes the place of the one removed.
    @discardableResult package mutating func remove(_ key: Key) -> Value? {
        guard let position = positions.removeValue(forKey: key) else { return nil }
        keys.swapAt(position, keys.count - 1)
        values.swapAt(position, values.count - 1)
        keys.removeLast()
        if position < keys.count { positions[keys[position]] = position }
        return values.removeLast()
    }
}
