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

        /// Calls back with the data of each event of this name.
        public func bind(_ event: String, _ callback: @escaping (_ data: String) -> Void) {
            client.on(.message, where: "channel", is: name) { if $0["name"] == event { callback($0["data"]) } }
        }

        /// Sends a client event, whose name starts with `client-`, to the other subscribers.
        public func trigger(_ event: String, data: String) {
            client.perform("publish", ["channel": Literal(name), "event": Literal(event), "data": Literal(data)])
        }

        /// Calls back with the id of each user who joins.
        public func onMemberAdded(_ callback: @escaping (_ id: String) -> Void) {
            client.on(.memberAdded, where: "channel", is: name) { callback($0["member"]) }
        }

        /// Calls back with the id of each user who leaves.
        public func onMemberRemoved(_ callback: @escaping (_ id: String) -> Void) {
            client.on(.memberRemoved, where: "channel", is: name) { callback($0["member"]) }
        }

        private func inspect<Answer>(_ read: (Subscription, borrowing Context) -> Answer?) -> Answer? {
            client.inspect(SquallEventflit.Client.self) { machine, context in
                guard let index = machine.index(of: Bytes(name)) else { return nil }
                return read(machine.subscriptions[index], context)
            }
        }
    }
}
