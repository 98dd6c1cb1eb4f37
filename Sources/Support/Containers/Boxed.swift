/// An optional value that is mostly absent, and then takes only a word. It is still copied as a value.
@usableFromInline package struct Boxed<Value> {
    @usableFromInline var box: [Value] = []

    @inlinable package init() {}

    @inlinable package var isEmpty: Bool { box.isEmpty }

    @inlinable package var value: Value? {
        get { box.first }
        set { box = newValue.map { [$0] } ?? [] }
    }

    /// Changes the value where it lies, making it if there is none.
    @inlinable @discardableResult package mutating func update<Result>(
        default make: @autoclosure () -> Value, _ change: (inout Value) -> Result
    ) -> Result {
        if box.isEmpty { box = [make()] }
        return change(&box[0])
    }

    /// The same, if there is one.
    @inlinable @discardableResult package mutating func update<Result>(_ change: (inout Value) -> Result) -> Result? {
        box.isEmpty ? nil : change(&box[0])
    }
}
