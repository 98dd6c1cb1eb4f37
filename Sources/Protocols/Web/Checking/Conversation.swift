import SquallCodecs
import SquallCore

/// Reads both directions of one connection: HTTP, and WebSocket after an upgrade.
package struct Conversation {
    package enum Side: Int {
        case client, server

        package static func == (a: Side, b: Side) -> Bool { a.rawValue == b.rawValue }

        package var other: Side { self == .client ? .server : .client }
    }

    /// After anything but a request, a response or a frame, that side is read no further.
    package enum Utterance {
        indirect case request(HTTPRequest)
        indirect case response(HTTPResponse, to: HTTPRequest?)
        case frame(WebSocketMessage)
        case badHTTP(HTTPError)
        case badFrame(WebSocketError)
        /// Not wrong, but beyond this reader: too large, or under an unknown extension.
        case unreadable
    }

    /// What HTTP needs. A class, to take no room after an upgrade.
    private final class Exchange {
        var requests: HTTPDecoder<HTTPRequest> = HTTPDecoder(bodyLimit: Conversation.limit)
        var responses: HTTPDecoder<HTTPResponse> = HTTPDecoder(bodyLimit: Conversation.limit)
        var unanswered: Fifo<HTTPRequest> = Fifo()
        /// The bytes that the client has sent since it last had all its answers.
        var backlog: Int = 0
        /// What follows a request to upgrade means nothing until the server has answered.
        var awaitsUpgrade: Bool = false
    }

    /// One side's frames.
    struct Reader {
        var frames: WebSocketDecoder
        /// Whether the side is read no further, as HTTP or as frames.
        var isSpent: Bool = false

        static var spent: Reader { Reader(frames: WebSocketDecoder(expectsMask: false), isSpent: true) }
    }

    private static var limit: ByteCount { .mebibytes(16) }

    private var http: Exchange? = Exchange()
    private var client: Reader = Reader(frames: WebSocketDecoder(expectsMask: true, limit: limit))
    private var server: Reader = Reader(frames: WebSocketDecoder(expectsMask: false, limit: limit))

    /// Whether the server's next byte starts a WebSocket message. Stored, since every copy of a broadcast asks.
    private(set) var isBetweenMessages: Bool = false

    private let readsEarlyAnswers: Bool

    /// A party reads a response as it comes. An observer waits for the whole request, to pair the two.
    package init(readsEarlyAnswers: Bool = false) { self.readsEarlyAnswers = readsEarlyAnswers }

    package var isUpgraded: Bool { http == nil }
    var isAwaitingUpgrade: Bool { http?.awaitsUpgrade ?? false }

    private func isSpent(_ side: Side) -> Bool { side == .client ? client.isSpent : server.isSpent }

    package mutating func stopReading() {
        (http, client, server, isBetweenMessages) = (nil, .spent, .spent, false)
    }

    package mutating func append(_ bytes: Bytes, from side: Side) {
        guard !isSpent(side) else { return }
        if side == .server { isBetweenMessages = false }
        guard let http else { return side == .client ? client.frames.append(bytes) : server.frames.append(bytes) }
        if side == .server { return http.responses.append(bytes) }
        http.requests.append(bytes)
        http.backlog += bytes.count
    }

    /// The client comes first, since the server may be answering what the client sent ahead of an upgrade.
    package mutating func next() -> (side: Side, utterance: Utterance)? {
        defer { isBetweenMessages = isUpgraded && !server.isSpent && server.frames.isBetweenMessages }
        if let utterance = next(from: .client) { return (.client, utterance) }
        return next(from: .server).map { (.server, $0) }
    }

    /// The server's bytes have ended, which completes a response of no stated length.
    package mutating func finish() -> HTTPResponse? { http?.responses.finish() }

    /// The connection has ended in the middle of a response. `inGoodOrder` completes one that states no length, and any
    /// other comes without its body.
    mutating func lastResponse(inGoodOrder: Bool) -> (response: HTTPResponse, request: HTTPRequest, isWhole: Bool)? {
        guard let http, !server.isSpent, let head = http.responses.wholeHead, let request = http.unanswered.popFirst()
        else { return nil }
        server = .spent
        let whole = inGoodOrder ? http.responses.finish() : nil
        return (whole ?? head, request, whole != nil)
    }

    /// The start line and headers of the request that is being read.
    var requestHead: HTTPRequest? { http?.requests.head }

    private mutating func next(from side: Side) -> Utterance? {
        guard !isSpent(side), hasInput(from: side) else { return nil }
        return read(from: side)
    }

    private func hasInput(from side: Side) -> Bool {
        guard let http else { return !(side == .client ? client.frames.isDrained : server.frames.isDrained) }
        guard side == .server else { return http.requests.hasBegun() }
        // A server may answer before the request's body has come, and that is no answer to the next request.
        return http.responses.hasBegun()
            && (!http.unanswered.isEmpty || readsEarlyAnswers || client.isSpent || http.requests.wholeHead == nil)
    }

    @inline(never) private mutating func read(from side: Side) -> Utterance? {
        let utterance =
            switch (http, side) {
            case (nil, _): nextFrame(from: side)
            case (let http?, .client): nextRequest(http)
            case (let http?, .server): nextResponse(http)
            }
        switch utterance {
        case .badHTTP, .badFrame, .unreadable: if side == .client { client = .spent } else { server = .spent }
        case .request, .response, .frame, nil: break
        }
        return utterance
    }

    private mutating func nextFrame(from side: Side) -> Utterance? {
        do {
            return try (side == .client ? client.frames.next() : server.frames.next()).map(Utterance.frame)
        } catch {
            return error == .tooLarge ? .unreadable : .badFrame(error)
        }
    }

    private mutating func nextRequest(_ http: Exchange) -> Utterance? {
        guard http.backlog <= Self.limit.bytes else { return .unreadable }
        do {
            guard !http.awaitsUpgrade, let request = try http.requests.next() else { return nil }
            http.unanswered.append(request)
            http.awaitsUpgrade = WebSocketHandshake.isRequested(by: request)
            return .request(request)
        } catch {
            return Self.utterance(for: error)
        }
    }

    private mutating func nextResponse(_ http: Exchange) -> Utterance? {
        http.responses.answersHead = http.unanswered.first?.method == "HEAD"
        do {
            guard let response = try http.responses.next() else { return nil }
            guard !response.isInterim else { return .response(response, to: nil) }
            let request = http.unanswered.popFirst()
            if http.unanswered.isEmpty { (http.backlog, http.awaitsUpgrade) = (0, false) }
            if response.status == 101 {
                self.http = nil
                append(http.requests.takeRemainder(), from: .client)
                append(http.responses.takeRemainder(), from: .server)
                if response.agreesOnCompression {
                    client.frames.allowCompression()
                    server.frames.allowCompression()
                }
                if response.unknownExtensions != nil || response.leavesForOtherProtocol(offeredBy: request) {
                    stopReading()
                }
            }
            return .response(response, to: request)
        } catch {
            return Self.utterance(for: error)
        }
    }

    private static func utterance(for error: HTTPError) -> Utterance {
        error.status == 400 ? .badHTTP(error) : .unreadable
    }
}

extension WireMessage {
    /// `bytes` stand for an utterance that is no message.
    package init(_ utterance: Conversation.Utterance, or bytes: Bytes, from sender: NodeID, at time: Instant) {
        let (kind, code, content): (Kind, Int, Bytes) =
            switch utterance {
            case .frame(.text(let text)): (.text, 0, text)
            case .frame(.binary(let payload)): (.binary, 0, payload)
            case .frame(.ping(let payload)): (.ping, 0, payload)
            case .frame(.pong(let payload)): (.pong, 0, payload)
            case .frame(.close(let code, let reason)): (.close, code ?? 0, reason)
            case .request(let request): (.request, 0, "\(request.method) \(request.target)")
            case .response(let response, _): (.response, response.status, response.body)
            case .badHTTP, .badFrame, .unreadable: (.bytes, 0, bytes)
            }
        self.init(kind, code: code, content, from: sender, at: time)
    }
}

extension Conversation.Utterance {
    /// A text or binary message.
    package var message: (payload: Bytes, isText: Bool)? {
        switch self {
        case .frame(.text(let text)): (text, true)
        case .frame(.binary(let payload)): (payload, false)
        default: nil
        }
    }
}
