import SquallCodecs
import SquallCore
import SquallWeb

/// The timers that a router states when it opens a socket.
struct HeartbeatTimers {
    let interval: Interval
    let timeout: Interval

    /// How long the side that is pinged waits for a ping before it gives up.
    var silence: Interval { interval + timeout }

    /// Only revision 4 states the largest payload.
    func opening(id: Bytes, in revision: SocketIO.Revision, maxPayload: ByteCount) -> SocketIO.Packet {
        let (interval, timeout) = (max(interval.wholeMilliseconds, 1), max(timeout.wholeMilliseconds, 1))
        let limit: Bytes = revision == .four ? #","maxPayload":\#(maxPayload.bytes)"# : ""
        return .open(#"{"sid":"\#(id)","upgrades":[],"pingInterval":\#(interval),"pingTimeout":\#(timeout)\#(limit)}"#)
    }
}

extension HeartbeatTimers {
    init?(opening text: Bytes) {
        var (interval, timeout) = (0, 0)
        let isObject = JSONMembers.read(text) { key, value in
            if key.equals("pingInterval", in: text) { interval = value.integer(in: text) ?? 0 }
            if key.equals("pingTimeout", in: text) { timeout = value.integer(in: text) ?? 0 }
        }
        guard isObject, interval > 0, timeout > 0 else { return nil }
        self.init(
            interval: Interval(seconds: Double(interval) / 1000), timeout: Interval(seconds: Double(timeout) / 1000))
    }
}

/// One end of a socket that carries envelopes. It keeps Engine.IO's heartbeat by itself, on the stream's timer.
///
/// Only a pong shows the pinger that the other end lives, and only a ping shows that end that the pinger does. So a
/// busy socket is given up too, if they wait too long behind other messages.
final class EngineSocket {
    enum Arrival {
        case envelope(Envelope)
        case opened(settings: Bytes)
        /// Socket.IO's CONNECT, DISCONNECT and CONNECT_ERROR.
        case connected, disconnected, refused
        /// Engine.IO's close packet.
        case dismissed
        /// What follows a broken packet cannot be trusted, whereas a bad envelope is just one message.
        case brokenPacket
        /// The other end pinged, and has been answered.
        case ping
        case closed
    }

    let stream: StreamID
    let revision: SocketIO.Revision
    private(set) var socket: WebSocket
    private var decoder: SocketIO.Decoder
    private var heartbeat: Heartbeat?
    /// The library pings in revision 3, and the router in revision 4.
    private let isPinger: Bool
    private let isClient: Bool
    private let answersPings: Bool

    init(_ socket: WebSocket, _ revision: SocketIO.Revision, as side: Conversation.Side, answersPings: Bool = true) {
        (self.socket, self.revision, self.answersPings) = (socket, revision, answersPings)
        (stream, decoder) = (socket.stream, SocketIO.Decoder(revision))
        isClient = side == .client
        isPinger = (revision == .three) == isClient
    }

    func append(_ bytes: Bytes) { socket.append(bytes) }

    /// An event that is no envelope is passed over.
    func next(_ context: inout Context) -> Arrival? {
        while let arrival = socket.next(&context) {
            let packet: SocketIO.Packet?
            do {
                switch consume arrival {
                case .text(let text): packet = try decoder.read(text: text)
                case .binary(let data): packet = try decoder.read(binary: data)
                case .closed: return .closed
                case .pong: continue
                case .ping(let payload):
                    socket.send(.pong, payload, &context)
                    return .ping
                }
            } catch {
                return .brokenPacket
            }
            switch consume packet {
            case .event(let event): if let envelope = try? Envelope(event) { return .envelope(envelope) }
            case .ping(let data):
                context.didReceive(MessageSummary(MessageType.ping))
                if !isPinger { heartbeat?.heard(at: context.now) }
                if answersPings { send(.pong(data), as: .pong, &context) }
                return .ping
            case .pong:
                context.didReceive(MessageSummary(MessageType.pong))
                if isPinger { heartbeat?.heard(at: context.now) }
            case .open(let settings): return .opened(settings: settings)
            case .connect: return .connected
            case .disconnect: return .disconnected
            case .close: return .dismissed
            case .connectError: return .refused
            case .other, nil: break
            }
        }
        return nil
    }

    // MARK: Sending

    func send(_ packet: SocketIO.Packet, as type: MessageType? = nil, _ context: inout Context) {
        if let type { context.willSend(MessageSummary(type), on: stream) }
        socket.send(.text, packet.text, &context)
    }

    /// Both of the envelope's frames, to be written at once.
    func frames(of envelope: OutgoingEnvelope, handle: OutgoingEnvelope.HandleSpelling = .own, _ context: inout Context)
        -> Bytes
    {
        let text = envelope.text(handle: handle)
        return Bytes(capacity: text.count + envelope.payload.count + 2 * WebSocketFrame.headerLimit + 1) { output in
            WebSocketFrame.write(.text, text.span, mask: WebSocket.mask(isClient: isClient, &context), to: &output)
            guard envelope.hasPayload else { return }
            WebSocketFrame.write(
                .binary, marker: revision.binaryMarker, envelope.payload.span,
                mask: WebSocket.mask(isClient: isClient, &context), to: &output)
        }
    }

    // MARK: The heartbeat

    func start(_ heartbeatTimers: HeartbeatTimers, _ context: inout Context) {
        let silence = isPinger ? heartbeatTimers.interval : heartbeatTimers.silence
        heartbeat = Heartbeat(silence: silence, patience: heartbeatTimers.timeout, at: context.now)
        context.setTimer(on: stream, after: silence)
    }

    /// For when the stream's timer fires. False means that the other end is to be given up.
    func beat(_ context: inout Context) -> Bool {
        switch heartbeat?.check(at: context.now) {
        case .wait(let delay):
            context.setTimer(on: stream, after: delay)
        case .probe(let delay) where isPinger:
            send(.ping(Bytes()), as: .ping, &context)
            context.setTimer(on: stream, after: delay)
        case .probe, .giveUp, nil:
            return false
        }
        return true
    }
}
