import SquallCore

/// The values of `$index`, `$n`, `$node` and `$event` for one use of a step or one node of a group.
package struct Bindings: Sendable {
    /// The event that set off a step.
    package struct Cause: Sendable {
        package let node: String
        package let field: @Sendable (_ path: String) -> String

        package init(node: String, field: @escaping @Sendable (String) -> String) {
            self.node = node
            self.field = field
        }
    }

    package var index: Int?
    package var repetition: Int?
    package var cause: Cause?
    /// What a step's draws derive from.
    package var random: RandomStream?

    package init(index: Int? = nil, repetition: Int? = nil, cause: Cause? = nil, random: RandomStream? = nil) {
        self.random = random
        self.index = index
        self.repetition = repetition
        self.cause = cause
    }
}

/// A value of a scenario that may depend on ``Bindings``, and so may turn out wrong only during the run.
package struct Deferred<Value: Sendable>: Sendable {
    /// The value itself if it is constant, and otherwise the one that it was checked with.
    package let sample: Value
    private let resolve: (@Sendable (Bindings) throws(Diagnostic) -> Value)?

    package init(_ sample: Value, resolve: (@Sendable (Bindings) throws(Diagnostic) -> Value)? = nil) {
        self.sample = sample
        self.resolve = resolve
    }

    package var isConstant: Bool { resolve == nil }

    package func map(_ change: @escaping @Sendable (Value) -> Value) -> Deferred {
        guard let resolve else { return Deferred(change(sample)) }
        return Deferred(change(sample)) { bindings throws(Diagnostic) in change(try resolve(bindings)) }
    }

    package func value(_ bindings: Bindings) throws(Diagnostic) -> Value {
        guard let resolve else { return sample }
        return try resolve(bindings)
    }
}
