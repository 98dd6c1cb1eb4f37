import SquallCodecs
import SquallCore
import SquallWeb

/// What a scripted peer knows of the protocol: `<cookie>` is the last session that a server gave it.
struct ConvertigoScriptCodec: ScriptCodec {
    func hear(_ utterance: Conversation.Utterance, from speaker: Conversation.Side) -> DecodedInput {
        var hearing = DecodedInput()
        if case .response(let response, _) = utterance, let id = response.sessionID {
            hearing.values = [("cookie", "JSESSIONID=\(id)")]
        }
        return hearing
    }

    func signed(_ text: Bytes, at time: Interval, isForged: Bool) -> Bytes? { nil }

    func signed(_ request: HTTPRequest, at time: Interval, isForged: Bool) -> HTTPRequest { request }

    func frames(of message: Bytes) throws(Script.ScriptError) -> [(opcode: WebSocketFrame.Opcode, payload: Bytes)] {
        throw Script.ScriptError("this protocol has only HTTP; use request or respond")
    }
}
