import SquallCodecs
import SquallCore

/// What the application can ask its library without a word to the router. Each answer is a `reply`.
extension Library {
    enum LookUp: String {
        case connectionState = "connection_state"
        case list
        case isOnline = "is_online"
        case name = "get_name"
    }

    func lookUp(_ question: LookUp, channel: Bytes?, server: Bytes?, _ context: inout Context) {
        let held = subscriptions.held.holding(channel ?? server ?? Bytes(), asChannel: channel != nil)
        let answer: Bytes =
            switch question {
            case .isOnline: JSON.bool(held.contains { $0.progress == .online }).encoded()
            case .name: held.first?.name ?? Bytes()
            case .list: JSON.array(subscriptions.held.all.filter(\.kind.isChannel).map(Self.entry)).encoded()
            case .connectionState:
                JSON(members: [
                    "state": JSON(connection.state.rawValue), "isconnected": .bool(connection.state.isConnected),
                    "sessionid": connection.session.map(JSON.string) ?? .null,
                    "rttms": connection.roundTrip.map { JSON($0.wholeMilliseconds) } ?? .null,
                    "reconnect_attempt": JSON(connection.attempts),
                ]).encoded()
            }
        context.emit(Event(LibraryEvent.reply.kind, context.symbol(text: question.rawValue), data: answer))
    }

    private static func entry(of channel: Subscription) -> JSON {
        [
            "name": .string(channel.name), "type": channel.kind == .subscription ? "subscribed" : "connected",
            "isonline": .bool(channel.progress == .online),
        ]
    }
}
