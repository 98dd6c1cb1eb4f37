import SquallCodecs
import SquallCore
import SquallWeb

/// What a scripted peer knows of the protocol. Scripts spell an envelope as a JSON object of its named positions.
struct DataBridgesScriptCodec: ScriptCodec {
    private let key: Bytes
    private let secret: Bytes
    private var decoders: [SocketIO.Decoder] = [SocketIO.Decoder(.three), SocketIO.Decoder(.three)]
    private var session: Bytes = Bytes()

    init(_ options: Settings) { (key, secret) = (options[CommonOptions.key], options[CommonOptions.secret]) }

    var socketPath: Bytes { "/socket.io/" }

    mutating func hear(_ utterance: Conversation.Utterance, from speaker: Conversation.Side) -> DecodedInput {
        var hearing = DecodedInput()
        switch utterance {
        case .request(let request):
            if let revision = request.revision { decoders = [SocketIO.Decoder(revision), SocketIO.Decoder(revision)] }
            if let (address, port) = request.origin(isSecure: false) {
                hearing.values = [("wsip", address), ("wsport", port)]
            }
        case .frame(let frame):
            switch decoders[speaker.rawValue].overhear(frame) {
            case .ping(let data): hearing.pong = SocketIO.Packet.pong(data).text
            case .event(let event):
                guard let envelope = try? Envelope(event) else { break }
                if envelope.systemSubject == .greeting { session = envelope.payload }
                hearing.messages = [Self.spelling(of: envelope).encoded()]
                hearing.presence = envelope.presenceUpdate
            default: break
            }
        case .response, .badHTTP, .badFrame, .unreadable:
            break
        }
        return hearing
    }

    /// Makes a trust token for this socket the payload, with the message's own payload as its `conn_info`.
    func signed(_ text: Bytes, at time: Interval, isForged: Bool) -> Bytes? {
        guard let message = try? JSON(parsing: text), let members = message.members, let name = message["fenceid"]?.text
        else { return nil }
        let token = TrustToken(
            session: session, name: name, mayPublish: true,
            info: message["payload"]?.text ?? TrustToken.info(sysid: session))
        return JSON.object(members + [JSON.Member("payload", .string(token.signed(with: secret, isForged: isForged)))])
            .encoded()
    }

    /// Logs in as a backend.
    func signed(_ request: HTTPRequest, at time: Interval, isForged: Bool) -> HTTPRequest {
        var request = request
        request.present(credential: Login.credential(key: key, secret: isForged ? secret.forged : secret, at: time))
        return request
    }

    func isSigned(_ message: Bytes) -> Bool {
        guard let json = try? JSON(parsing: message), let token = json["payload"]?.text,
            let name = json["fenceid"]?.text
        else { return false }
        return TrustToken(token, secret: secret, at: nil)?.admits(session, to: name) == true
    }

    /// Values go on the wire with the types that the script gave them, right or wrong.
    func frames(of message: Bytes) throws(Script.ScriptError) -> [(opcode: WebSocketFrame.Opcode, payload: Bytes)] {
        let names = Envelope.Position.allCases.map(\.name)
        guard let json = try? JSON(parsing: message), let members = json.members else {
            throw Script.ScriptError("a message is a mapping, such as {type: subscribe, sid: '1', fenceid: news}")
        }
        if let stranger = members.first(where: { !names.contains($0.key) }) {
            throw Script.ScriptError(
                "an envelope has no '\(stranger.key)'; it has \(names.map(\.text).joined(separator: ", "))")
        }
        let payload = json["payload"] == .null ? nil : json["payload"]?.text ?? Bytes()
        let arguments: [JSON] = Envelope.Position.allCases.map { position in
            let given = json[named: position.name]
            return switch position {
            case .type:
                given?.string.flatMap { MessageType(rawValue: $0.text)?.number }.map { JSON($0) } ?? given ?? .null
            case .payload: payload == nil ? .null : ["_placeholder": .bool(true), "num": JSON(0)]
            default: given ?? .null
            }
        }
        let event = SocketIO.Packet.event(
            SocketIO.Event(JSON.array(["db"] + arguments).encoded(), attachments: payload == nil ? 0 : 1))
        guard let payload else { return [(.text, event.text)] }
        return [
            (.text, event.text),
            (.binary, "\(Bytes(decoders[0].revision.binaryMarker.map { [$0] } ?? []))\(payload)"),
        ]
    }

    /// Text that is absent is spelt as empty.
    private static func spelling(of envelope: Envelope) -> JSON {
        [
            "type": JSON(envelope.type.rawValue), "subject": .string(envelope.subject), "rsub": .string(envelope.rsub),
            "sid": .string(envelope.handle), "payload": .string(envelope.payload), "fenceid": .string(envelope.target),
            "rspend": .bool(envelope.isLast), "rtrack": .bool(envelope.isTracked), "t1": JSON(envelope.time),
            "sourceid": .string(envelope.source), "sourceip": .string(envelope.sourceInfo),
            "oqueumonitorid": .string(envelope.sequence),
        ]
    }
}
