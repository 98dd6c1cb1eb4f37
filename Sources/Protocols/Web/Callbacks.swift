import SquallCore

/// The callbacks that an application has bound, in the order of binding. `Scope` is what an SDK binds them to.
@usableFromInline package struct Callbacks<Scope> {
    @usableFromInline package struct Binding {
        package let id: Bytes
        package let scope: Scope
        /// Nil for every event.
        package let event: Bytes?

        package init(id: Bytes, scope: Scope, event: Bytes?) {
            self.id = id
            self.scope = scope
            self.event = event
        }
    }

    @usableFromInline var bindings: [Binding] = []

    package init() {}

    @inlinable package var isEmpty: Bool { bindings.isEmpty }

    /// It takes the place of any with the same id.
    package mutating func bind(_ binding: Binding) {
        unbind { $0.id == binding.id }
        bindings.append(binding)
    }

    package mutating func unbind(where isMeant: (Binding) -> Bool) { bindings.removeAll(where: isMeant) }

    package func bound(to event: Bytes, where covers: (Scope) -> Bool) -> [Binding] {
        bindings.filter { $0.event ?? event == event && covers($0.scope) }
    }
}
