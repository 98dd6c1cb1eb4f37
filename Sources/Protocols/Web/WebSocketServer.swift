import SquallCodecs
import SquallCore

/// The connections of a server whose clients upgrade to WebSocket.
///
/// A connection starts in ``http``. Once it is upgraded, the owner gives it a session and reads its socket. When the
/// owner closes that, the connection waits here for the client's answer.
@usableFromInline package struct WebSocketServer<Session: AnyObject> {
    package var http: HTTPServer
    @usableFromInline package var buffers: SendBuffers
    /// By the keys of their streams.
    @usableFromInline var table: NumberMap<Session> = NumberMap()
    private var closing: ClosingSockets = ClosingSockets()
    private let messageLimit: ByteCount

    package init(http: HTTPServer, buffers: SendBuffers, messageLimit: ByteCount) {
        self.http = http
        self.buffers = buffers
        self.messageLimit = messageLimit
    }

    /// In the order of their streams.
    @inlinable package var sessions: [Session] { table.entries.map { $0.value } }
    @inlinable package var sessionCount: Int { table.count }

    @inlinable package func session(on stream: StreamID) -> Session? { table[stream.key] }

    @inlinable package mutating func add(_ session: Session, on stream: StreamID) {
        table.set(session, for: stream.key)
    }

    @inlinable @discardableResult package mutating func removeSession(on stream: StreamID) -> Session? {
        table.remove(stream.key)
    }

    /// Takes any input, and acts on those for connections that speak HTTP or are closing.
    package mutating func handle(_ input: Input, _ context: inout Context) {
        closing.handle(input, &context)
        http.handle(input, &context)
    }

    /// Answers a WebSocket handshake. If it is sound, the socket is the owner's to read until it closes it.
    package mutating func upgrade(_ request: HTTPRequest, on stream: StreamID, _ context: inout Context) -> WebSocket? {
        http.upgrade(request, on: stream, limit: messageLimit, &context)
    }

    package mutating func close(_ socket: WebSocket, code: Int, _ context: inout Context) {
        closing.close(socket, code: code, &context)
    }

    /// A session that has fallen too far behind. The owner closes each, once the message in hand is dealt with.
    @inlinable package mutating func nextClogged() -> Session? {
        while let stream = buffers.nextClogged() {
            if let session = session(on: stream) { return session }
        }
        return nil
    }
}
