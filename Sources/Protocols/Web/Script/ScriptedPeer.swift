import SquallCodecs
import SquallCore

/// What a scripted peer must know of a protocol, so that scripts can leave out what never varies. Each connection
/// has a copy of its own.
package protocol ScriptCodec {
    /// Where clients open their sockets. A `*` stands for any text.
    var socketPath: Bytes { get }

    /// Takes all that either side says on the connection.
    mutating func hear(_ utterance: Conversation.Utterance, from speaker: Conversation.Side) -> DecodedInput
    /// Signed at this time since 1970. Nil for a message that takes no signature.
    func signed(_ text: Bytes, at time: Interval, isForged: Bool) -> Bytes?
    func signed(_ request: HTTPRequest, at time: Interval, isForged: Bool) -> HTTPRequest
    /// Whether a message that came on the connection has a valid signature for it.
    func isSigned(_ message: Bytes) -> Bool
    /// The frames for a step's `message`.
    func frames(of message: Bytes) throws(Script.ScriptError) -> [(opcode: WebSocketFrame.Opcode, payload: Bytes)]
}

extension ScriptCodec {
    package var socketPath: Bytes { "*" }

    package func isSigned(_ message: Bytes) -> Bool { false }
}

/// What a codec makes of something that came.
package struct DecodedInput {
    /// Values that steps can use as `<NAME>`.
    package var values: [(name: Bytes, value: Bytes)] = []
    /// The protocol's messages that it completes, as a step's `message` would spell them.
    package var messages: [Bytes] = []
    /// The answer, if it is the protocol's own ping.
    package var pong: Bytes?
    package var presence: PresenceUpdate?

    package init() {}
}

/// A client or server that does just what its steps say, one after another, each waiting for those before it.
package enum ScriptedPeer {
    package static var name: String { "peer" }

    /// `server` is the role that it dials by default. `options` are what it signs with, if the protocol has signatures.
    package static func role(
        server: String, options: [Field], rules: [Rule], codec: @escaping @Sendable (Settings) -> any ScriptCodec
    ) -> Role {
        Role(
            name, "Sends chosen frames or bytes and expects answers, as a client or as a server", stance: .scripted,
            options: options, actions: Script.actions(server: server, rules: rules.map(\.id), signs: !options.isEmpty),
            events: [Script.answered, Script.unanswered, Script.silent, Script.done]
        ) { ScriptRunner(connections: ScriptConnections(codec($0))) }
    }
}
