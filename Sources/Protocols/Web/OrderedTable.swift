import SquallCore

/// A dictionary whose order depends only on what was done to it, and whose keys can be walked as one array.
@usableFromInline package struct OrderedTable<Key: QuickHashable, Value> {
    @usableFromInline package var keys: [Key] = []
    @usableFromInline package var values: [Value] = []
    @usableFromInline var positions: HashIndex = HashIndex()

    @inlinable package init() {}

    @inlinable package subscript(key: Key) -> Value? { position(of: key).map { values[$0] } }

    @inlinable package func position(of key: Key) -> Int? {
        keys.isEmpty ? nil : positions.place(hash: key.quickHash) { keys[$0] == key }
    }

    @inlinable package mutating func set(_ value: Value, for key: Key) {
        if let position = position(of: key) {
            values[position] = value
        } else {
            positions.insert(keys.count, hash: key.quickHash)
            keys.append(key)
            values.append(value)
        }
    }

    /// Changes an entry where it lies, if there is one.
    @inlinable @discardableResult
    package mutating func update<Result>(_ key: Key, _ change: (inout Value) -> Result?) -> Result? {
        guard let position = position(of: key) else { return nil }
        return change(&values[position])
    }

    /// The last entry takes the place of the one removed.
    @inlinable @discardableResult package mutating func remove(_ key: Key) -> Value? {
        guard let position = position(of: key) else { return nil }
        let last = keys.count - 1
        positions.remove(position, hash: key.quickHash)
        if position < last { positions.replace(last, with: position, hash: keys[last].quickHash) }
        keys.swapAt(position, last)
        values.swapAt(position, last)
        keys.removeLast()
        return values.removeLast()
    }
}
