import SquallCodecs
import SquallCore
import SquallWeb

/// What a scripted peer knows of the protocol. Scripts spell a frame as a JSON object of its `type` and its fields.
struct MigratoryDataScriptCodec: ScriptCodec {
    private let secret: Bytes

    init(_ options: Settings) { secret = options[CommonOptions.secret] }

    var socketPath: Bytes { Route.socket.path }

    mutating func hear(_ utterance: Conversation.Utterance, from speaker: Conversation.Side) -> DecodedInput {
        var hearing = DecodedInput()
        guard case .frame(.binary(let payload)) = utterance else { return hearing }
        var reader = FrameReader(payload)
        while var frame = try? reader.next() {
            var writer = SpellingWriter(members: [JSON.Member("type", JSON(frame.kind.rawValue))])
            frame.code(&writer)
            hearing.messages.append(JSON.object(writer.members).encoded())
        }
        return hearing
    }

    /// Makes a JWT of the claims that the frame has for its `token`.
    func signed(_ text: Bytes, at time: Interval, isForged: Bool) -> Bytes? {
        guard let frame = try? JSON(parsing: text), let members = frame.members, let claims = frame["token"],
            let given = claims.members
        else { return nil }
        let expiry = claims["expires_in"]?.integer.map { [JSON.Member("exp", JSON(time.wholeSeconds &+ $0))] } ?? []
        let token = WebToken.make(.object(given + expiry), secret: isForged ? secret.forged : secret)
        return JSON.object(members + [JSON.Member("token", .string(token))]).encoded()
    }

    func signed(_ request: HTTPRequest, at time: Interval, isForged: Bool) -> HTTPRequest {
        let claims: JSON = ["permissions": ["all": .array(["/*"])], "exp": JSON(time.wholeSeconds + 3600)]
        var request = request
        request.target.append(request.target.contains(UInt8(ascii: "?")) ? "&token=" : "?token=")
        request.target.append(WebToken.make(claims, secret: isForged ? secret.forged : secret))
        return request
    }

    func frames(of message: Bytes) throws(Script.ScriptError) -> [(opcode: WebSocketFrame.Opcode, payload: Bytes)] {
        guard let json = try? JSON(parsing: message), let members = json.members,
            let kind = json["type"].flatMap({ Frame.Kind(rawValue: $0.text.text) })
        else {
            let kinds = Frame.Kind.allCases.map(\.rawValue).joined(separator: ", ")
            throw Script.ScriptError("a message is a mapping with a type, which is one of \(kinds)")
        }
        var (frame, reader) = (Frame(blank: kind), SpellingReader(json: json))
        frame.code(&reader)
        if let name = reader.misread {
            throw Script.ScriptError("a \(kind.rawValue) cannot have this value for '\(name)'")
        }
        if let stranger = members.first(where: { !reader.names.contains($0.key.text) }) {
            throw Script.ScriptError(
                "a \(kind.rawValue) has no '\(stranger.key)'; it has \(reader.names.joined(separator: ", "))")
        }
        return [(.binary, frame.encoded)]
    }
}

private struct SpellingWriter: Coder {
    var members: [JSON.Member]

    mutating func number(_ name: StaticString, _ value: inout Int) { add(name, JSON(value)) }
    mutating func flag(_ name: StaticString, _ value: inout Bool) { add(name, .bool(value)) }
    mutating func choice<Value: Choice>(_ name: StaticString, _ value: inout Value) { add(name, JSON(value.rawValue)) }
    mutating func mark<Scale>(_ name: StaticString, _ value: inout Mark<Scale>) { add(name, JSON(value.description)) }
    mutating func text(_ name: StaticString, _ value: inout Bytes) { add(name, .string(value)) }
    mutating func rest(_ name: StaticString, _ value: inout Bytes) { text(name, &value) }

    private mutating func add(_ name: StaticString, _ value: JSON) {
        members.append(JSON.Member(Bytes(name.description), value))
    }
}

/// A field that the script leaves out keeps its default.
private struct SpellingReader: Coder {
    let json: JSON
    var names: [String] = ["type"]
    var misread: String?

    mutating func number(_ name: StaticString, _ value: inout Int) { read(name, &value) { $0.unsigned() } }
    mutating func text(_ name: StaticString, _ value: inout Bytes) { read(name, &value) { $0 } }
    mutating func rest(_ name: StaticString, _ value: inout Bytes) { text(name, &value) }
    mutating func flag(_ name: StaticString, _ value: inout Bool) { read(name, &value) { Bool($0.text) } }
    mutating func mark<Scale>(_ name: StaticString, _ value: inout Mark<Scale>) {
        read(name, &value, Mark.init(parsing:))
    }

    mutating func choice<Value: Choice>(_ name: StaticString, _ value: inout Value) {
        read(name, &value) { Value(rawValue: $0.text) }
    }

    private mutating func read<Value>(_ name: StaticString, _ value: inout Value, _ parse: (Bytes) -> Value?) {
        names.append(name.description)
        guard let text = json[name]?.text else { return }
        if let parsed = parse(text) { value = parsed } else { misread = name.description }
    }
}
