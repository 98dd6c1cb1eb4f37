import SquallCore
import SquallWeb

extension Eventflit {
    /// One client's view of a channel.
    public struct Channel {
        /// A user who is on a presence channel.
        public struct Member: Hashable, Sendable {
            /// The client's `userID`.
            public let id: String
            /// As JSON, or empty.
            public let info: String
        }

        /// With its prefix, such as `presence-`.
        public let name: String
        let client: Node<Client>

        /// Whether the server has acknowledged the subscription on the present connection.
        public var isSubscribed: Bool { inspect { subscription, _ in subscription.progress == .joined } ?? false }

        /// Those whom the client believes present, in the order of their ids.
        public var members: [Member] {
            inspect { $0.roster?.members($1).map { Member(id: $0.id.text, info: $0.info.text) } } ?? []
        }

        /// The client's own user on a presence channel, once the subscription has succeeded.
        public var me: Member? { myID.flatMap(findMember(userID:)) }

        /// The id of ``me``.
        public var myID: String? {
            inspect { $0.roster == nil || $0.me == .none ? nil : $1.symbols[$0.me].text }
        }

        /// One of ``members``.
        public func findMember(userID: String) -> Member? { members.first { $0.id == userID } }

        /// Calls back with the data of each event of this name. It may be one of the protocol's own, such as
        /// `eventflit:subscription_succeeded`.
        @discardableResult public func bind(_ event: String, _ callback: @escaping (_ data: String) -> Void)
            -> BindingID
        {
            guard !Dialect.allCases.contains(where: { event.hasPrefix($0.rawValue + ":") }) else {
                return client.bindInSDK(event: event, on: name) { callback($0.text) }
            }
            let id = client.listen(toMessages: event, on: name, callback)
            client.bindings.add(id, to: name, event: event) { [client] in client.stopListening(id) }
            return id
        }

        /// Removes one of its bindings.
        public func unbind(_ id: BindingID) { client.bindings.remove(id, from: name) }

        /// Removes its bindings of this event, or all of them.
        public func unbindAll(of event: String? = nil) {
            client.bindings.removeAll(from: name) { event ?? $0.event == $0.event }
        }

        /// Sends a client event, whose name starts with `client-`, to the other subscribers.
        public func trigger(_ event: String, data: String) {
            client.call("publish", ["channel": .text(name), "event": .text(event), "data": .text(data)])
        }

        /// Calls back with the id of each user who joins.
        public func onMemberAdded(_ callback: @escaping (_ id: String) -> Void) {
            client.listen(to: .memberAdded, where: "channel", is: name) { callback($0["member"]) }
        }

        /// Calls back with the id of each user who leaves.
        public func onMemberRemoved(_ callback: @escaping (_ id: String) -> Void) {
            client.listen(to: .memberRemoved, where: "channel", is: name) { callback($0["member"]) }
        }

        private func inspect<Answer>(_ read: (Subscription, borrowing Context) -> Answer?) -> Answer? {
            client.inspect(SquallEventflit.Client.self) { machine, context in
                guard let subscription = machine.subscriptions[named: Bytes(name)] else { return nil }
                return read(subscription, context)
            }
        }
    }
}
