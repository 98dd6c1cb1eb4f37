import SquallCodecs
import SquallCore
import Testing

@testable import SquallDataBridges

/// Against what the vendor's Python libraries were seen to send.
struct WireTests {
    @Test func signsALoginAsTheServerLibraryDoes() {
        let credential: Bytes =
            "ZGVtby1rZXk=:MTc5ODE3OTMzNg==:YzYwYWM1ZmY3MDZlNDM0MGExMTJkMzI3MTExNWRmZjAyYjQwZWM3YzIzMDkyNDJlMGFjZGQyMGI0YzA0OGI0MQ=="
        #expect(Login.credential(key: "demo-key", secret: "demo-secret", at: .seconds(1_798_179_336)) == credential)
        let keyring = Keyring(Settings(["key": .text("demo-key"), "secret": .text("demo-secret")]))
        #expect(
            [-301, -300, 300, 301].map { keyring.pass(for: credential, at: .seconds(1_798_179_336 + $0))?.isBackend }
                == [nil, true, true, nil])
    }

    @Test(arguments: [
        #"["db",0,"rttpong",null,null,@,null,null,null,null,1798179336034,-1796381156698,0,null,null,null,null]"#,
        #"["db",17,null,null,"708775",@,"prs:room",null,null,null,null,null,0,"c148587b#python#127.0.0.1##bob","{\"sysid\": \"bob\"}",null,null]"#,
        #"["db",16,"héllo ✓",null,"156922",@,"news",null,null,null,1798179336385,null,0,null,null,null,"7"]"#,
        #"["db",56,null,"EXP","94645",@,null,true,null,null,null,null,0,null,null,null,null]"#,
        #"["db",46,"r95ce62",null,"0",@,null,false,true,null,null,null,0,null,null,null,null]"#,
    ])
    func writesAnEnvelopeAsItWasRead(frame: String) throws {
        let arguments = frame.replacing("@", with: "\(Envelope.placeholder)")
        let envelope = try Envelope(SocketIO.Event(Bytes(arguments), attachments: 1))
        #expect(envelope.text().text == "451-" + arguments)
        let spaced = arguments.replacing(",", with: ", ").replacing(
            "\(Envelope.placeholder)", with: #"{"num": 0, "_placeholder": true}"#)
        #expect(try Envelope(SocketIO.Event(Bytes(spaced), attachments: 1)) == envelope)
    }

    @Test func hasRoomForTheLongestEnvelope() throws {
        for text in [Bytes([1]), Bytes([UInt8](repeating: 1, count: 300))] {
            let envelope = Envelope(
                type: .serverPublish, subject: text, rsub: text, handle: text, target: text, source: text,
                sourceInfo: text, sequence: text,
                time: -999_999_999_999_999_999, latency: -999_999_999_999_999_999, isLast: true, isTracked: true)
            let packet = envelope.text()
            #expect(try Envelope(SocketIO.Event(packet.slice(4..<packet.count), attachments: 1)) == envelope)
        }
    }

    @Test func readsWhatIOSSendsForNull() throws {
        let arguments: Bytes = #"["db",46,"r1","","0",null,"",false,false,"",0,0,0,"","",0,""]"#
        #expect(
            try Envelope(SocketIO.Event(arguments))
                == Envelope(type: .cfResponse, subject: "r1", handle: "0", latency: 0, hasPayload: false))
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
