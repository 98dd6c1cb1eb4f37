import SquallCodecs
import SquallCore
import Testing

@testable import SquallDataBridges

/// Against what the vendor's Python libraries were seen to send.
struct WireTests {
    private static let frames: [String] = [
        #"["db",0,"rttpong",null,null,@,null,null,null,null,1798179336034,-1796381156698,0,null,null,null,null]"#,
        #"["db",17,null,null,"708775",@,"prs:room",null,null,null,null,null,0,"c148587b#python#127.0.0.1##bob","{\"sysid\": \"bob\"}",null,null]"#,
        #"["db",16,"héllo ✓",null,"156922",@,"news",null,null,null,1798179336385,null,0,null,null,null,"7"]"#,
        #"["db",56,null,"EXP","94645",@,null,true,null,null,null,null,0,null,null,null,null]"#,
        #"["db",46,"r95ce62",null,"0",@,null,false,true,null,null,null,0,null,null,null,null]"#,
        #"["db",54,"add","17","94645",@,"math",null,null,null,null,null,0,"c148587b#python#127.0.0.1#",null,null,null]"#,
    ]

    private func read(_ event: SocketIO.Event) throws -> OutgoingEnvelope { OutgoingEnvelope(try Envelope(event)) }

    @Test func signsALoginAsTheServerLibraryDoes() {
        let credential: Bytes =
            "ZGVtby1rZXk=:MTc5ODE3OTMzNg==:YzYwYWM1ZmY3MDZlNDM0MGExMTJkMzI3MTExNWRmZjAyYjQwZWM3YzIzMDkyNDJlMGFjZGQyMGI0YzA0OGI0MQ=="
        #expect(Login.credential(key: "demo-key", secret: "demo-secret", at: .seconds(1_798_179_336)) == credential)
        let keyring = Keyring(Settings(["key": .text("demo-key"), "secret": .text("demo-secret")]))
        #expect(
            [-301, -300, 300, 301].map { keyring.pass(for: credential, at: .seconds(1_798_179_336 + $0))?.isBackend }
                == [nil, true, true, nil])
    }

    @Test(arguments: frames)
    func writesAnEnvelopeAsItWasRead(frame: String) throws {
        let arguments = frame.replacing("@", with: "\(Envelope.placeholder)")
        let envelope = try read(SocketIO.Event(Bytes(arguments), attachments: 1))
        #expect(envelope.text().text == "451-" + arguments)
        let spaced = arguments.replacing(",", with: ", ").replacing(
            "\(Envelope.placeholder)", with: #"{"num": 0, "_placeholder": true}"#)
        #expect(try read(SocketIO.Event(Bytes(spaced), attachments: 1)) == envelope)
    }

    @Test(arguments: frames) func readsTheUsualSpellingAsAnyOther(frame: String) throws {
        let original = Array(frame.replacing("@", with: "\(Envelope.placeholder)").utf8)
        let pieces = [
            "", ",", "\"", "0", "7", "-", ".", " ", "]", "\\", "é", "null", ",null", "true", "false", "\"x\"",
        ]
        var random = RandomStream(seed: 1)
        var usualCount = 0
        for _ in 0..<3000 {
            var text = original
            for _ in 0..<random.integer(below: 3) {
                let start = random.integer(below: text.count)
                let end = min(start + [0, 1, 4, 5, 99][random.integer(below: 5)], text.count)
                text.replaceSubrange(start..<max(end, 1), with: pieces[random.integer(below: pieces.count)].utf8)
                if text.isEmpty { text = original }
            }
            let event = SocketIO.Event(Bytes(text), attachments: 1, first: "data")
            guard let fields = Envelope.Fields(usuallySpelt: event.arguments.span) else { continue }
            usualCount += 1
            let usual = Envelope(fields, in: event.arguments, payload: event.attachment)
            #expect(try OutgoingEnvelope(Envelope(anySpelling: event)) == OutgoingEnvelope(usual))
        }
        let isUsual = original.allSatisfy { $0 < 0x80 && $0 != "\\" && $0 != "-" }
        #expect(usualCount > 900 || !isUsual)
    }

    @Test func hasRoomForTheLongestEnvelope() throws {
        for text in [Bytes([1]), Bytes([UInt8](repeating: 1, count: 300))] {
            let envelope = OutgoingEnvelope(
                type: .serverPublish, subject: text, rsub: text, handle: text, target: text, source: text,
                sourceInfo: text, sequence: text,
                time: -999_999_999_999_999_999, latency: -999_999_999_999_999_999, isLast: true, isTracked: true)
            let packet = envelope.text()
            #expect(try read(SocketIO.Event(packet.slice(4..<packet.count), attachments: 1)) == envelope)
        }
    }

    @Test func readsWhatIOSSendsForNull() throws {
        let arguments: Bytes = #"["db",46,"r1","","0",null,"",false,false,"",0,0,0,"","",0,""]"#
        #expect(
            try read(SocketIO.Event(arguments))
                == OutgoingEnvelope(type: .cfResponse, subject: "r1", handle: "0", latency: 0, hasPayload: false))
    }

    @Test func knowsANameByItsPrefix() {
        let names: [Bytes] = [
            "a.B_-9", "PVT:a", "prs:a:b", "Sys:a", "sys:*", "", "a b", "own:a", ":a", "pvt:*",
            Bytes(String(repeating: "a", count: 65)),
        ]
        #expect(
            names.map(NameKind.init) == [
                .public, .private, .presence, .system, .wildcard, nil, nil, nil, nil, nil, nil,
            ])
    }
}
