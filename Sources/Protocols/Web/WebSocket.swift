import SquallCodecs
import SquallCore

/// One end of a WebSocket connection. It takes care of the opening and closing handshakes.
package struct WebSocket {
    package enum Arrival {
        case text(Bytes)
        case binary(Bytes)
        /// The owner answers with a pong of the same payload.
        case ping(Bytes)
        case pong
        /// The stream is closed. There is no code if the peer gave none, or refused the upgrade.
        case closed(code: Int?)
    }

    /// A client's wait for the server's answer to its upgrade request. A class, to take no room afterwards.
    private final class Upgrade {
        let key: WebSocketHandshake.Key
        /// The request's further headers.
        let offers: HTTPHeaders
        var decoder: HTTPDecoder<HTTPResponse> = HTTPDecoder(bodyLimit: .kibibytes(64))

        init(key: WebSocketHandshake.Key, offers: HTTPHeaders) {
            self.key = key
            self.offers = offers
        }
    }

    /// How long the peer has to answer a close frame.
    private static var closingTimeout: Interval { .seconds(5) }

    package let stream: StreamID
    private var decoder: WebSocketDecoder
    private let isClient: Bool
    private var hasSentClose: Bool = false
    private var isEnded: Bool = false
    private var upgrade: Upgrade?

    /// The client's end: connects, and asks for the upgrade.
    package init(dialling server: Endpoint, host: Bytes?, target: Bytes, _ context: inout Context) {
        self.init(
            upgrading: context.connect(to: server), host: host ?? context.host(of: server), target: target, &context)
    }

    /// The client's end, on a stream that it has dialled.
    package init(
        upgrading stream: StreamID, host: Bytes, target: Bytes, headers: HTTPHeaders = HTTPHeaders(),
        _ context: inout Context
    ) {
        let key = WebSocketHandshake.makeKey(using: &context.random)
        self.stream = stream
        decoder = WebSocketDecoder(expectsMask: false)
        isClient = true
        upgrade = Upgrade(key: key, offers: headers)
        context.send(
            WebSocketHandshake.request(host: host, target: target, key: key.span, headers: headers), on: stream)
    }

    /// The server's end, once it has agreed to the upgrade.
    init(accepted stream: StreamID, limit: ByteCount) {
        self.stream = stream
        decoder = WebSocketDecoder(expectsMask: true, limit: limit)
        isClient = false
    }

    package var isOpen: Bool { upgrade == nil && !isEnded }

    package mutating func append(_ bytes: Bytes) {
        if upgrade == nil { decoder.append(bytes) } else { appendToUpgrade(bytes) }
    }

    @inline(never) private func appendToUpgrade(_ bytes: Bytes) { upgrade?.decoder.append(bytes) }

    /// Where the text starts, in the usual case that these bytes are just one message. If the owner finds that text to be
    /// UTF-8, it need not append them. Mutating only so that the socket is read where it lies.
    package mutating func startOfLoneText(in bytes: Span<UInt8>, on stream: StreamID) -> Int? {
        stream == self.stream && isOpen ? decoder.startOfLoneText(in: bytes) : nil
    }

    package mutating func next(_ context: inout Context) -> Arrival? {
        isEnded || upgrade == nil && decoder.isDrained ? nil : read(&context)
    }

    @inline(never) private mutating func read(_ context: inout Context) -> Arrival? {
        if upgrade != nil { return readUpgrade(&context) ?? (upgrade == nil ? next(&context) : nil) }
        do {
            switch try decoder.next() {
            case nil: return nil
            case .text(let text): return .text(text)
            case .binary(let bytes): return .binary(bytes)
            case .ping(let payload): return .ping(payload)
            case .pong: return .pong
            case .close(let code, _): return end(code: code, &context)
            }
        } catch {
            return end(code: error.closeCode, &context)
        }
    }

    package func send(_ opcode: WebSocketFrame.Opcode, _ payload: Bytes, _ context: inout Context) {
        guard !hasSentClose else { return }
        context.send(WebSocketFrame.encode(opcode, payload, mask: Self.mask(isClient: isClient, &context)), on: stream)
    }

    /// The mask for an end's next frame.
    package static func mask(isClient: Bool, _ context: inout Context) -> UInt32? {
        isClient ? UInt32(truncatingIfNeeded: context.random.next()) : nil
    }

    /// Starts to close. If the stream's timer expires before the peer answers, the owner closes the stream.
    package mutating func close(code: Int, _ context: inout Context) {
        sendClose(code: code, &context)
        context.setTimer(on: stream, after: Self.closingTimeout)
    }

    private mutating func sendClose(code: Int?, _ context: inout Context) {
        send(.close, WebSocketFrame.closePayload(code: code), &context)
        context.hangUp(stream)
        hasSentClose = true
    }

    @inline(never) private mutating func end(code: Int?, _ context: inout Context) -> Arrival {
        if upgrade == nil { sendClose(code: code, &context) }
        context.close(stream)
        isEnded = true
        return .closed(code: code)
    }

    /// Reads no further than the server's answer, and returns `closed` if that is a refusal.
    @inline(never) mutating func readUpgrade(_ context: inout Context) -> Arrival? {
        guard let upgrade else { return nil }
        do {
            guard let response = try upgrade.decoder.nextFinal() else { return nil }
            let key = upgrade.key
            guard WebSocketHandshake.isAccepted(by: response, key: key.span, offers: upgrade.offers) else {
                return end(code: nil, &context)
            }
            self.upgrade = nil
            decoder.append(upgrade.decoder.takeRemainder())
            return nil
        } catch {
            return end(code: nil, &context)
        }
    }
}
