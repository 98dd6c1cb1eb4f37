import SquallCodecs
import SquallCore
import SquallWeb

/// Sending on a socket, with the `sent` and `received` events that go with it.
extension WebSocket {
    func send(_ message: Outgoing, _ context: inout Context) {
        context.willSend(message.summary, on: stream)
        send(.text, message.text, &context)
    }

    /// Every SDK answers a ping frame, whereas some ignore the protocol's own ping.
    func ping(_ context: inout Context) {
        context.willSend(MessageSummary(MessageType.ping), on: stream)
        send(.ping, Bytes(), &context)
    }

    func answer(ping payload: Bytes, _ context: inout Context) {
        context.didReceive(MessageSummary(MessageType.ping))
        context.willSend(MessageSummary(MessageType.pong), on: stream)
        send(.pong, payload, &context)
    }
}
