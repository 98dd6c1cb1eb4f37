import SquallCore

/// Values by the keys of their subjects. Most clients have one subject, so the first lies inline: that spares each
/// delivery a cache miss, and each client an allocation.
struct SubjectMap<Value>: Sequence {
    /// It allocates nothing for one subject.
    struct Iterator: IteratorProtocol {
        fileprivate var first: (key: Int, value: Value)?
        fileprivate var others: IndexingIterator<[(key: Int, value: Value)]>

        mutating func next() -> (key: Int, value: Value)? { first.take() ?? others.next() }
    }

    /// Nil just if `first` is. A look at this one copies no value.
    private var firstKey: Int?
    private var first: Value?
    private var others: NumberMap<Value> = NumberMap()

    var count: Int { others.count + (firstKey == nil ? 0 : 1) }

    func makeIterator() -> Iterator {
        Iterator(first: firstKey.map { ($0, first!) }, others: (others.isEmpty ? [] : others.entries).makeIterator())
    }

    subscript(key: Int) -> Value? { key == firstKey ? first : others[key] }

    mutating func set(_ value: Value, for key: Int) {
        guard firstKey == nil ? others[key] == nil : key == firstKey else { return others.set(value, for: key) }
        (firstKey, first) = (key, value)
    }

    @discardableResult mutating func update<Result>(_ key: Int, _ change: (inout Value) -> Result)
        -> Result?
    {
        key == firstKey ? change(&first!) : others.update(key, change)
    }

    @discardableResult mutating func remove(_ key: Int) -> Value? {
        guard key == firstKey else { return others.remove(key) }
        firstKey = nil
        return first.take()
    }
}
