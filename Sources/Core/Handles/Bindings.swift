/// Names one callback that has been bound, to unbind it by.
public struct BindingID: Hashable, Sendable {
    package let serial: Int

    package init(serial: Int) { self.serial = serial }

    /// As the `id` of a step.
    package var text: String { "binding \(serial)" }
}

/// The callbacks that a test has bound on one node, and the way to end each.
package final class BindingList<Scope: Hashable> {
    package struct Entry {
        package let id: BindingID
        /// Nil for every event.
        package let event: String?
        fileprivate let end: () -> Void
    }

    private var entries: [Scope: [BindingID: Entry]] = [:]

    package init() {}

    package func add(_ id: BindingID, to scope: Scope, event: String?, end: @escaping () -> Void) {
        entries[scope, default: [:]][id] = Entry(id: id, event: event, end: end)
    }

    package func remove(_ id: BindingID, from scope: Scope) { entries[scope]?.removeValue(forKey: id)?.end() }

    /// In the order of binding.
    package func removeAll(from scope: Scope, where isMeant: (Entry) -> Bool = { _ in true }) {
        let ids = (entries[scope] ?? [:]).values.filter(isMeant).map(\.id)
        for id in ids.sorted(by: { $0.serial < $1.serial }) { remove(id, from: scope) }
    }
}

/// Holds what an application has given its SDK to call back, such as a delegate.
package final class Slot<Value> {
    package var value: Value?

    package init() {}
}
