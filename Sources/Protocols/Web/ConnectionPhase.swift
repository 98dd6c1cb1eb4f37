import SquallCore

/// A client's connection, as an enum with a case for each state of its ``LifeCycle`` and that state's data in it.
@usableFromInline package protocol ConnectionPhase {
    associatedtype State: LifeCycle

    var state: State { get }
}

extension ConnectionPhase {
    /// Emits `state`, unless only the data changes.
    @inlinable package mutating func move(to next: Self, _ context: inout Context) {
        var state = state
        state.move(to: next.state, &context)
        self = next
    }
}
