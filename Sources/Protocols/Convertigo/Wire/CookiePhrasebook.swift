import SquallCore
import SquallParts
import SquallWire

/// What a scripted peer knows of the protocol: `<cookie>` is the last session that a server gave it.
struct CookiePhrasebook: Phrasebook {
    func hear(_ utterance: Conversation.Utterance, from speaker: Conversation.Side) -> Hearing {
        var hearing = Hearing()
        if case .response(let response, _) = utterance, let id = response.sessionID {
            hearing.values = [("cookie", "JSESSIONID=\(id)")]
        }
        return hearing
    }

    func signed(_ text: Bytes, at time: Interval, isForged: Bool) -> Bytes? { nil }

    func signed(_ request: HTTPRequest, at time: Interval, isForged: Bool) -> HTTPRequest { request }

    func frames(of message: Bytes) throws(Script.Slip) -> [(opcode: WebSocketFrame.Opcode, payload: Bytes)] {
        throw Script.Slip("this protocol has only HTTP; use request or respond")
    }
}
