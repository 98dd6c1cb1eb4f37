import SquallCodecs
import SquallCore
import SquallWeb

/// What a callback is bound to: one of the library's objects, or one channel or RPC server of it.
struct BindingScope: Hashable {
    let object: LibraryObject
    let name: Bytes?
}

typealias Binding = Callbacks<BindingScope>.Binding

/// Picks bindings out by whatever a step gave.
struct BindingFilter {
    let id: Bytes?
    let object: LibraryObject?
    let name: Bytes?
    let event: Bytes?
    /// Whether it is for those of `bind_all`, or those of `bind`.
    let isOfAll: Bool

    func admits(_ binding: Binding) -> Bool {
        (binding.event == nil) == isOfAll && id ?? binding.id == binding.id
            && object ?? binding.scope.object == binding.scope.object
            && name ?? binding.scope.name == binding.scope.name && event ?? binding.event == binding.event
    }
}

/// Callbacks that the application has bound. Events come whether or not there is one.
struct CallbackTable {
    private var callbacks: Callbacks<BindingScope> = Callbacks()

    /// `isOnlyConnected` tells whether a channel is held for sending only.
    mutating func bind(_ binding: Binding, isOnlyConnected: (Bytes) -> Bool) throws(LibraryError) {
        guard !binding.id.isEmpty else { throw LibraryError(.invalidCallback, in: .bind, "a binding needs an id") }
        let system = binding.event.flatMap { SystemEvent(rawValue: $0.text) }
        let isKnown =
            switch binding.scope.object {
            case .connection:
                binding.event.map { Library.State(rawValue: $0.text) != nil || $0 == "state_change" || $0 == "rttpong" }
                    ?? false
            case .cf: system?.object == .cf
            case .channel, .rpc: binding.event?.isEmpty != true
            }
        guard isKnown else {
            throw LibraryError(.invalidEventName, in: .bind, "\(binding.scope.object) has no such event")
        }
        if binding.scope.object == .channel, let name = binding.scope.name, isOnlyConnected(name), system == nil {
            throw LibraryError(
                .wrongBinding, in: .channelConnect,
                "a channel that is only connected to has only the library's own events")
        }
        callbacks.bind(binding)
    }

    mutating func unbind(_ filter: BindingFilter) {
        let scope = filter.name.flatMap { name in filter.object.map { BindingScope(object: $0, name: name) } }
        callbacks.unbind(id: filter.id, in: scope, where: filter.admits)
    }

    /// `name` is a channel or an RPC server.
    func raise(_ event: SystemEvent, about name: Symbol, error: LibraryError? = nil, _ context: inout Context) {
        let kind = event.type.kind
        context.emit(error?.event(of: kind, about: name, &context) ?? Event(kind, .none, name))
        guard !callbacks.isEmpty else { return }
        let name = context.symbols[name]
        let isTracker = event == .rpcTracker || event == .cfTracker
        let metadata = JSON(members: [
            event.object == .rpc ? "servername" : "channelname": name.isEmpty ? nil : .string(name),
            "code": isTracker ? error.map { JSON($0.code) } : nil,
        ])
        call(
            of: event.object, name, event: Bytes(event.rawValue),
            payload: error.map { isTracker ? .string($0.message) : $0.json } ?? .null,
            metadata: metadata, &context)
    }

    func call(
        of object: LibraryObject, _ name: @autoclosure () -> Bytes = Bytes(), event: @autoclosure () -> Bytes,
        payload: @autoclosure () -> JSON,
        metadata: @autoclosure () -> JSON = [:], _ context: inout Context
    ) {
        guard !callbacks.isEmpty else { return }
        let name = name()
        let event = event()
        let scopes = [BindingScope(object: object, name: nil), BindingScope(object: object, name: name)]
        for binding in callbacks.bound(to: event, in: scopes) {
            let metadata = JSON.object([JSON.Member("eventname", .string(event))] + (metadata().members ?? []))
            let data: JSON = ["payload": payload(), "metadata": metadata]
            context.emit(
                Event(
                    LibraryEvent.callback.kind, context.symbol(binding.id), context.symbol(event), data: data.encoded())
            )
        }
    }
}
