import SquallCodecs
import SquallCore

extension DataBridges {
    /// What a binding is given.
    public struct Event: Hashable, Sendable {
        /// What the library knows of an event. A field that does not apply is empty.
        public struct Metadata: Hashable, Sendable {
            /// The application's name for it, or the raw value of a ``DataBridges/SystemEvent``.
            public let eventName: String
            /// Where it came.
            public let channelName: String
            /// For an event of an RPC server.
            public let serverName: String
            /// Who sent it, on a presence or system channel.
            public let sourceSysID: String
            /// The sender's session, on a presence or system channel.
            public let sessionID: String
            /// The number that its publisher gave it.
            public let sequence: String
            /// Milliseconds since 1970.
            public let inTime: Int?
            /// Why a tracked response was not delivered.
            public let code: String
        }

        /// As it was published. A participant or an error is JSON, and most system events have none.
        public let payload: String
        /// For a system event that tells of a failure.
        public let error: NodeError?
        /// What the library knows of it.
        public let metadata: Metadata
    }

    /// A member's coming or going on a presence or system channel. The event's payload describes the member.
    public enum Participant: String, Sendable {
        /// It has joined.
        case joined = "dbridges:participant.joined"
        /// It has left.
        case left = "dbridges:participant.left"
    }

    /// One of a library's objects, whose events can be bound to. All handles on one object share its bindings.
    public class Bindable {
        let target: BindingTarget

        init(_ target: BindingTarget) { self.target = target }

        /// Calls back at each of the application's events of this name.
        @discardableResult public func bind(_ event: String, _ callback: @escaping (Event) -> Void) -> BindingID {
            target.bind(event) { callback(Event($0)) }
        }

        /// Calls back at each of the library's own events of this kind.
        @discardableResult public func bind(_ event: SystemEvent, _ callback: @escaping (Event) -> Void) -> BindingID {
            bind(event.rawValue, callback)
        }

        /// Calls back for each member who does this.
        @discardableResult public func bind(_ change: Participant, _ callback: @escaping (Event) -> Void) -> BindingID {
            bind(change.rawValue, callback)
        }

        /// Calls back at every event, the library's own too.
        @discardableResult public func bindAll(_ callback: @escaping (Event) -> Void) -> BindingID {
            target.bind(nil) { callback(Event($0)) }
        }

        /// Removes one binding, of `bind` or of `bindAll`.
        public func unbind(_ id: BindingID) { target.unbind(id) }

        /// Removes what `bind` has bound to this event, or to any.
        public func unbind(_ event: String? = nil) {
            target.unbind { $0.event != nil && event ?? $0.event == $0.event }
        }

        /// Removes what `bindAll` has bound.
        public func unbindAll() { target.unbind { $0.event == nil } }
    }
}

/// One of a node's library objects, or one channel or RPC server of it.
struct BindingTarget {
    struct Scope: Hashable {
        let object: LibraryObject
        let name: String?
    }

    let node: Node<Blueprint>
    let scope: Scope

    private var bindings: BindingList<Scope> { node.companion(BindingList.init) }

    func named(_ name: String) -> BindingTarget {
        BindingTarget(node: node, scope: Scope(object: scope.object, name: name))
    }

    /// Without an `event`, to all. The callback is given the payload and the metadata.
    func bind(_ event: String?, _ callback: @escaping (JSON) -> Void) -> BindingID {
        let id = node.listen(toBinding: LibraryEvent.callback) { callback((try? JSON(parsing: $0.data)) ?? .null) }
        let action = event == nil ? "bind_all" : "bind"
        let arguments = [
            "id": id.text, "object": scope.object.rawValue, scope.object == .rpc ? "server" : "channel": scope.name,
            "event": event,
        ]
        node.call(action, arguments.compactMapValues { $0.map(Value.text) })
        bindings.add(id, to: scope, event: event) { [node] in
            node.stopListening(id)
            node.call("un" + action, ["id": .text(id.text)])
        }
        return id
    }

    func unbind(_ id: BindingID) { bindings.remove(id, from: scope) }

    func unbind(where isMeant: (BindingList<Scope>.Entry) -> Bool) { bindings.removeAll(from: scope, where: isMeant) }

    /// Whether the router has acknowledged its channel or server on the present session.
    var isOnline: Bool {
        node.inspect(Library.self) { library, _ in
            library.subscriptions.held.holding(Bytes(scope.name ?? ""), asChannel: scope.object == .channel).contains {
                $0.progress == .online
            }
        } ?? false
    }
}

extension DataBridges.Event {
    fileprivate init(_ callback: JSON) {
        func field(_ name: StaticString) -> String { callback["metadata"]?[name]?.string?.text ?? "" }
        let given = callback["payload"] ?? .null
        payload = given == .null ? "" : given.text.text
        metadata = Metadata(
            eventName: field("eventname"), channelName: field("channelname"), serverName: field("servername"),
            sourceSysID: field("sourcesysid"), sessionID: field("sessionid"), sequence: field("sqnum"),
            inTime: callback["metadata"]?["intime"]?.integer, code: field("code"))
        error = NodeError(payload: given, about: metadata.channelName + metadata.serverName)
    }
}

extension NodeError {
    /// Nil unless the payload is a library's error.
    init?(payload: JSON?, about name: String = "") {
        guard let code = payload?["code"]?.string, let source = payload?["source"]?.string else { return nil }
        self.init(code: code.text, source: source.text, channel: name, message: payload?["message"]?.text.text ?? "")
    }
}
