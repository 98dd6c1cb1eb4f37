import SquallCore

/// One connection of a real peer, as far as all protocols are alike: it gives the notes and `state` events for it.
package struct RealSession {
    private enum State: String, LifeCycle {
        case disconnected, connecting, connected

        /// A real peer may say hello again on a connection that has been greeted.
        static var transitions: KeyValuePairs<Self, [Self]> {
            [
                .disconnected: [.connecting], .connecting: [.connected, .disconnected],
                .connected: [.disconnected, .connecting],
            ]
        }
    }

    package let peer: RealPeer
    /// Whether the peer meant to go, once either side has begun to close.
    package var hasLeft: Bool?
    private var state: State = .disconnected
    private var channels: OrderedTable<Symbol, Void> = OrderedTable()

    package init(_ peer: RealPeer) { self.peer = peer }

    package var side: Conversation.Side { peer == .target ? .server : .client }
    package var isConnected: Bool { state == .connected }

    /// Gives `sent` or `received`.
    package func announce(
        _ summary: @autoclosure () -> MessageSummary, from speaker: Conversation.Side, _ context: inout Context
    ) {
        if speaker == side { context.didSend(summary()) } else { context.didReceive(summary()) }
    }

    package mutating func dial(_ context: inout Context) {
        guard peer != .target else { return }
        context.note(.wantsService(isCutOff: nil))
        state.move(to: .connecting, &context)
    }

    /// The server has greeted the client. Returns false if that is no news, or if the peer is the server.
    package mutating func greet(_ context: inout Context) -> Bool {
        guard peer != .target else {
            if !isConnected { context.note(.sessionsChanged(by: 1)) }
            state = .connected
            return false
        }
        guard state == .connecting else { return false }
        if peer == .soleCaller { context.relyOnRealStream() }
        context.note(.connected)
        context.note(.inService)
        state.move(to: .connected, &context)
        return true
    }

    package mutating func subscribe(to channel: Symbol, _ context: inout Context) {
        channels.set((), for: channel)
        context.note(.subscribed(channel: channel))
    }

    package mutating func unsubscribe(from channel: Symbol, _ context: inout Context) {
        channels.remove(channel)
        context.note(.unsubscribed(channel: channel))
    }

    package mutating func end(_ context: inout Context) {
        defer { supersede() }
        guard peer != .target else { return isConnected ? context.note(.sessionsChanged(by: -1)) : () }
        if hasLeft == true || peer == .anyCaller {
            for channel in channels.keys { context.note(.unsubscribed(channel: channel)) }
        }
        if isConnected { context.note(.disconnected(deliberately: hasLeft == true)) }
        if state == .connecting { context.note(.attemptFailed) }
        state.move(to: .disconnected, &context)
    }

    /// From now on, its end changes nothing.
    package mutating func supersede() { (state, channels) = (.disconnected, OrderedTable()) }
}
