import SquallCore

/// The callbacks that an application has bound, in the order of binding. `Scope` is what an SDK binds them to.
@usableFromInline package struct Callbacks<Scope: Hashable> {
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

    @usableFromInline struct Index {
        var bindings: [Bytes: (binding: Binding, serial: Int)] = [:]
        /// By scope and then by event.
        var ids: [Scope: [Bytes?: Set<Bytes>]] = [:]
        var serial: Int = 0

        mutating func remove(_ id: Bytes) {
            guard let binding = bindings.removeValue(forKey: id)?.binding else { return }
            ids[binding.scope]?[binding.event]?.remove(id)
            if ids[binding.scope]?[binding.event]?.isEmpty == true { ids[binding.scope]?[binding.event] = nil }
        }
    }

    @usableFromInline var index: Boxed<Index> = Boxed()

    package init() {}

    @inlinable package var isEmpty: Bool { index.isEmpty }

    /// It takes the place of any with the same id.
    package mutating func bind(_ binding: Binding) {
        index.update(default: Index()) { index in
            index.remove(binding.id)
            index.serial += 1
            index.bindings[binding.id] = (binding, index.serial)
            index.ids[binding.scope, default: [:]][binding.event, default: []].insert(binding.id)
        }
    }

    /// Removes those that have the id and the scope, where these are given, and that pass the test.
    package mutating func unbind(
        id: Bytes? = nil, in scope: Scope? = nil, where isMeant: (Binding) -> Bool = { _ in true }
    ) {
        let isSpent = index.update { index in
            let inScope = id == nil ? scope.map { Array((index.ids[$0] ?? [:]).values.joined()) } : nil
            for id in id.map({ [$0] }) ?? inScope ?? Array(index.bindings.keys) {
                guard let binding = index.bindings[id]?.binding, scope ?? binding.scope == binding.scope else {
                    continue
                }
                if isMeant(binding) { index.remove(id) }
            }
            return index.bindings.isEmpty
        }
        if isSpent == true { index.value = nil }
    }

    /// The scopes must differ.
    package func bound(to event: Bytes, in scopes: [Scope]) -> [Binding] {
        guard let index = index.value else { return [] }
        var found: [(binding: Binding, serial: Int)] = []
        for byEvent in scopes.compactMap({ index.ids[$0] }) {
            for ids in [byEvent[event], byEvent[nil]] { found += (ids ?? []).compactMap { index.bindings[$0] } }
        }
        return found.sorted { $0.serial < $1.serial }.map(\.binding)
    }
}
