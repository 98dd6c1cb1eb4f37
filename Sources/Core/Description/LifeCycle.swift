/// The states that a role's `state` events tell of, with the one table of the changes among them.
///
/// Debug builds hold each change to the table, and exploring reports those of its entries that no run made.
@usableFromInline package protocol LifeCycle: Equatable, RawRepresentable<String> {
    /// Each state, and those that may follow it.
    static var transitions: KeyValuePairs<Self, [Self]> { get }
}

extension LifeCycle {
    /// Changes the state and emits `state`, unless it is `next` already.
    @inlinable package mutating func move(to next: Self, _ context: inout Context) {
        guard next != self else { return }
        context.emitState(from: self, to: next)
        advance(to: next)
    }

    /// Changes the state, for an owner that tells of the change in its own way.
    @inlinable package mutating func advance(to next: Self) {
        assert(
            Self.transitions.contains { $0.key == self && $0.value.contains(next) },
            "\(Self.self) has no transition from \(rawValue) to \(next.rawValue)")
        self = next
    }
}
