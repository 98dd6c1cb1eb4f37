import SquallCore

/// Values by the keys of their subjects. Most clients have one subject, so the first lies inline: that spares each
/// delivery a cache miss, and each client an allocation.
struct SubjectMap<Value> {
    private var firstKey: Int = 0
    private var first: Value?
    private var others: NumberMap<Value> = NumberMap()

    var count: Int { others.count + (first == nil ? 0 : 1) }
    var entries: [(key: Int, value: Value)] { (first.map { [(firstKey, $0)] } ?? []) + others.entries }

    subscript(key: Int) -> Value? { key == firstKey && first != nil ? first : others[key] }

    mutating func set(_ value: Value, for key: Int) {
        guard first == nil ? others[key] == nil : key == firstKey else { return others.set(value, for: key) }
        (firstKey, first) = (key, value)
    }

    @inline(__always) @discardableResult mutating func update<Result>(_ key: Int, _ change: (inout Value) -> Result)
        -> Result?
    {
        key == firstKey && first != nil ? change(&first!) : others.update(key, change)
    }

    @discardableResult mutating func remove(_ key: Int) -> Value? {
        key == firstKey && first != nil ? first.take() : others.remove(key)
    }
}
