import SquallCore

extension DataBridges {
    /// All of a library's channels. What is bound here is called for the events of each.
    public final class Channels: Bindable {
        /// One channel that the library holds.
        public struct Entry: Hashable, Sendable {
            /// With its prefix, such as `prs:`.
            public let name: String
            /// False if it is only connected to.
            public let isSubscribed: Bool
            /// Whether it can be used now.
            public let isOnline: Bool
        }

        /// Joins a channel, now and after each reconnect.
        @discardableResult public func subscribe(_ name: String) -> Channel { ask("subscribe", name) }

        /// Leaves a channel that it has subscribed to.
        public func unsubscribe(_ name: String) { ask("unsubscribe", name) }

        /// For a client: joins a channel to send to it, without receiving from it.
        @discardableResult public func connect(_ name: String) -> Channel { ask("connect_channel", name) }

        /// For a client: leaves a channel that it has connected to.
        public func disconnect(_ name: String) { ask("disconnect_channel", name) }

        /// Whether that channel can be used now.
        public func isOnline(_ name: String) -> Bool { target.named(name).isOnline }

        /// In the order in which they were asked for.
        public func list() -> [Entry] {
            target.node.inspect(Library.self) { library, _ in
                library.subscriptions.held.all.filter(\.kind.isChannel).map {
                    Entry(name: $0.name.text, isSubscribed: $0.kind == .subscription, isOnline: $0.progress == .online)
                }
            } ?? []
        }

        @discardableResult private func ask(_ action: String, _ name: String) -> Channel {
            target.node.call(action, ["channel": .text(name)])
            return Channel(target.named(name))
        }
    }

    /// One of a library's channels.
    public final class Channel: Bindable {
        /// With its prefix, such as `prs:`.
        public var name: String { target.scope.name ?? "" }

        /// Whether it can be used now.
        public var isOnline: Bool { target.isOnline }

        /// Sends an event. `sequence` is the application's own number for it.
        public func publish(_ event: String, _ payload: String, sequence: String? = nil) {
            var arguments: [String: Value] = ["channel": .text(name), "event": .text(event), "data": .text(payload)]
            if let sequence { arguments["sequence"] = .text(sequence) }
            target.node.call("publish", arguments)
        }
    }
}
