import SquallCodecs
import SquallCore
import SquallEventflit
import TestSupport
import Testing

/// What the server says to a client that is not ours.
struct RefusalTests {
    /// Sends some bytes to the first node, and reports what comes back.
    struct Stranger: Machine {
        typealias Command = Never
        let script: [Bytes]
        var http = HTTPDecoder<HTTPResponse>()
        var frames: WebSocketDecoder?

        mutating func handle(_ input: Input, _ context: inout Context) {
            func report(_ text: String) { context.emit(Event(EventType.reply.kind, data: Bytes(text))) }
            switch input {
            case .started:
                context.send(Bytes(script.flatMap { $0 }), on: context.connect(to: Endpoint(NodeID(0), port: 80)))
            case .closed: report("closed at \(context.now)")
            case .received(_, let bytes):
                if frames?.append(bytes) == nil { http.append(bytes) }
                while frames == nil, let response = try? http.next() {
                    report("\(response.status)")
                    if response.status == 101 { frames = WebSocketDecoder(expectsMask: false) }
                }
                while let message = try? frames?.next() {
                    switch message {
                    case .text(let text): report((try? JSON(parsing: text))?["event"]?.text.text ?? "")
                    case .close(let code, _): report("close \(code ?? 0)")
                    case .pong(let payload): report("pong \(payload)")
                    case .ping, .binary: break
                    }
                }
            default: break
            }
        }
    }

    func replies(to script: Bytes...) throws -> [String] {
        let stranger = Role("stranger", events: [.reply]) { _ in Stranger(script: script) }
        let description = ProtocolDescription("eventflit", roles: Eventflit.description.roles + [stranger])
        return try Play("duration: 100s\nnodes: {hub: {role: server}, x: {role: stranger}}", protocols: [description])
            .events("reply").map { $0["data"] }
    }

    func upgrade(_ target: Bytes = "/app/app-key?protocol=7") -> Bytes {
        let key: Bytes = "dGhlIHNhbXBsZSBub25jZQ=="
        return WebSocketHandshake.request(host: "h", target: target, key: key.span)
    }

    func text(_ text: Bytes) -> Bytes { WebSocketFrame.encode(.text, text, mask: 7) }

    @Test(arguments: [
        ("/other", 4005), ("/app/other?protocol=7", 4001), ("/app/app-key", 4008), ("/app/app-key?protocol=x", 4006),
        ("/app/app-key?protocol=3", 4007),
    ])
    func aRefusalFollowsTheUpgrade(target: String, code: Int) throws {
        #expect(try replies(to: upgrade(Bytes(target))) == ["101", "eventflit:error", "close \(code)", "closed at 5s"])
    }

    @Test func answersBothKindsOfPing() throws {
        let replies = try replies(
            to: upgrade(), text(#"{"event":"eventflit:ping"}"#), WebSocketFrame.encode(.ping, "hi", mask: 1))
        #expect(replies == ["101", "eventflit:connection_established", "eventflit:pong", "pong hi"])
    }

    @Test(arguments: [
        "not json", "[]", #"{"event":7}"#, #"{"event":"pusher:ping"}"#, #"{"event":"eventflit:subscribe","data":7}"#,
        #"{"event":"eventflit:subscribe","data":{"channel":"private-a"}}"#,
        #"{"event":"eventflit:unsubscribe","data":{"channel":"a"}}"#,
        #"{"event":"client-x","channel":"private-a","data":{}}"#,
    ])
    func aBadMessageGetsAnErrorAndTheSocketStaysOpen(message: String) throws {
        #expect(try replies(to: upgrade(), text(Bytes(message))).dropFirst(2) == ["eventflit:error"])
    }

    @Test func anUnmaskedFrameEndsTheConnection() throws {
        #expect(
            try replies(to: upgrade(), WebSocketFrame.encode(.text, "{}")).dropFirst(2) == [
                "close 1002", "closed at 0s",
            ])
    }

    @Test(arguments: [
        ("garbage\r\n", ["400", "closed at 0s"]), ("GET /half HT", ["408", "closed at 75s"]),
        ("GET / HTTP/1.0\r\n\r\n", ["404", "closed at 0s"]),
        ("GET / HTTP/1.1\r\n\r\n", ["400", "closed at 0s"]),
        (
            "GET /apps/1/events HTTP/1.1\r\nHost: h\r\n\r\nPOST /apps/1/events HTTP/1.1\r\nHost: h\r\n\r\n",
            ["405", "401", "closed at 75s"]
        ),
    ])
    func badHTTPIsRefused(request: String, expected: [String]) throws {
        #expect(try replies(to: Bytes(request)) == expected)
    }
}
