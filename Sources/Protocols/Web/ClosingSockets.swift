import SquallCore

/// WebSockets that their owner is done with, and that wait for the answer to their close frame.
package struct ClosingSockets {
    private var sockets: [StreamID: WebSocket] = [:]

    package init() {}

    package mutating func close(_ socket: WebSocket, code: Int, _ context: inout Context) {
        var socket = socket
        socket.close(code: code, &context)
        sockets[socket.stream] = socket
        read(socket.stream, &context)
    }

    /// Takes any input, and ignores those for streams that are not its own.
    package mutating func handle(_ input: Input, _ context: inout Context) {
        guard !sockets.isEmpty else { return }
        switch input {
        case .received(let stream, let bytes):
            sockets.update(stream) { $0.append(bytes) }
            read(stream, &context)
        case .expired(let stream), .closed(let stream, _):
            if sockets.removeValue(forKey: stream) != nil { context.close(stream) }
        case .started, .accepted, .opened, .writable, .reachability:
            break
        }
    }

    private mutating func read(_ stream: StreamID, _ context: inout Context) {
        while let arrival = sockets.update(stream, { $0.next(&context) }) {
            if case .closed = arrival { sockets[stream] = nil }
        }
    }
}
