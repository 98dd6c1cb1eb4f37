import SquallCore
import SquallWire

/// What a scripted peer must know of a protocol, so that scripts can leave out what never varies.
package protocol Phrasebook {
    /// Values that steps can use as `<NAME>`, from the first text that came on a connection.
    func values(in greeting: Bytes) -> [(name: Bytes, value: Bytes)]
    /// The answer to the protocol's own ping, or nil for any other message.
    func pong(for text: Bytes, from side: Conversation.Side) -> Bytes?
    /// Nil for a message that takes no signature. `greeting` is the first text that came on the connection.
    func signed(_ text: Bytes, greeting: Bytes, isForged: Bool) -> Bytes?
    /// The target of the request, signed at this time since 1970.
    func signedTarget(of request: HTTPRequest, at time: Interval, isForged: Bool) -> Bytes
}

/// A client or server that does just what its steps say, one after another, each waiting for those before it.
package enum ScriptedPeer {
    package static func role(
        options: [Field], rules: [Rule], phrasebook: @escaping @Sendable (Settings) -> any Phrasebook
    ) -> Role {
        Role(
            "peer", "Sends chosen frames or bytes and expects answers, as a client or as a server", stance: .scripted,
            options: options, actions: Script.actions(rules: rules.map(\.id)),
            events: [Script.answered, Script.unanswered, Script.done]
        ) { ScriptRunner(stage: Stage(phrasebook($0))) }
    }
}
