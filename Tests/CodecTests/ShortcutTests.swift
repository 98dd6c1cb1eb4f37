import SquallCodecs
import SquallCore
import Testing

/// Each quick way through a codec must agree with the general one.
struct ShortcutTests {
    /// The text, and many copies of it with a byte or two changed.
    func damaged(_ text: [UInt8]) -> [Bytes] {
        var random = RandomStream(seed: 3)
        let pool = text + [0, 0x0a, 0x22, 0x5c, 0x7e, 0x80, 0xc3]
        return [Bytes(text)]
            + (0..<3000).map { _ in
                var bytes = text
                for _ in 0...random.integer(below: 2) {
                    bytes[random.integer(below: bytes.count)] = pool[random.integer(below: pool.count)]
                }
                return Bytes(Array(bytes.dropLast(random.chance(0.1) ? random.integer(below: 4) : 0)))
            }
    }

    @Test func aStencilTakesOnlyWhatTheParserReadsAlike() {
        var taken = 0
        for text in damaged(#"{"event":"tick","data":"{\"a long enough key\":\"\\\"}"}"#.bytes) {
            var stencil = JSONStencil()
            guard let event = stencil.string(after: #"{"event":""#, in: text.span),
                let data = stencil.string(after: #","data":""#, in: text.span), stencil.ends(with: "}", in: text.span)
            else { continue }
            taken += 1
            #expect(
                (try? JSON(parsing: text)) == [
                    "event": .string(event.text(in: text)), "data": .string(data.text(in: text)),
                ])
        }
        #expect(taken > 300)
    }

    @Test func membersAreThoseOfTheTree() {
        for text in damaged(#"{"a":120,"b":"x","c":7,"d":[10,{"e":0}],"f":35}"#.bytes) {
            var members: [JSON.Member] = []
            let isObject = JSONMembers.read(text) { key, value in
                members.append(
                    JSON.Member(key.text(in: text), (try? JSON(parsing: text.slice(value.range))) ?? "broken"))
            }
            #expect((isObject ? members : nil) == (try? JSON(parsing: text))?.members)
        }
    }

    /// Only the first few lines of a head are indexed, and only those that were read.
    @Test(arguments: 0..<12) func aFieldIsFoundOnAnyLine(place: Int) throws {
        var lines = (0..<11).map { "X-\($0 % 10)\(String(repeating: "a", count: $0 % 3)): other\r\n" }
        lines.insert("x-ABc: \t one\n", at: place)
        var headers = try #require(HTTPRequest(head: Bytes("GET / HTTP/1.0\r\n\(lines.joined())\r\n" as String)))
            .headers
        #expect(headers["x-abc"] == "one" && headers["x-abd"] == nil && headers["x-ab"] == nil)
        headers.add("X-Abc", "two, three")
        #expect(headers["x-abc"] == "one, two, three" && headers.field("x-abc", lists: "three"))
        #expect(!headers.field("x-abc", lists: "other"))
    }

    @Test func escapesSurviveAtEveryPlace() throws {
        for count in 0..<40 {
            for special in ["\"", "\\", "\n", "\u{1}", "é", "😀", "\"\"\\\u{2}"] {
                let text = Bytes(
                    String(repeating: "a", count: count) + special + String(repeating: "b", count: 39 - count))
                #expect(try JSON(parsing: JSON.string(text).encoded()) == .string(text))
            }
        }
    }

    @Test(arguments: [2, 125, 126, 300]) func aLoneTextIsWhatTheDecoderWouldGive(size: Int) {
        let decoder = WebSocketDecoder(expectsMask: false, limit: ByteCount(200))
        let frames = damaged(Array(WebSocketFrame.encode(.text, Bytes(String(repeating: "x", count: size)))))
        func start(of frame: Bytes) -> Int? { decoder.startOfLoneText(in: frame.span) }
        #expect((start(of: frames[0]) != nil) == (size <= 200))
        for frame in frames {
            guard let start = start(of: frame) else { continue }
            let text = frame.slice(start..<frame.count)
            let isText = text.span.firstInvalidUTF8 == nil
            #expect(
                decode([Array(frame)], with: decoder) == (isText ? .success([.text(text)]) : .failure(.invalidText)))
        }
    }

    @Test func aFrameInsideAnotherIsNoLoneText() throws {
        var decoder = WebSocketDecoder(expectsMask: false)
        decoder.append(Bytes([0x82, 20]))
        #expect(try decoder.next() == nil)
        let frame = WebSocketFrame.encode(.text, "Hello")
        let start = decoder.startOfLoneText(in: frame.span)
        #expect(start == nil)
    }

    @Test func aCanonicalQueryIsSortedAndUnescaped() {
        for text in damaged("auth_key=k1&b=2&body_md5=ff&sig=abc".bytes) {
            let fields = Form(parsing: text).fields.map { (name: $0.name.lowercased, value: $0.value) }
            var expected = Bytes()
            Form(fields: fields.filter { $0.name != "sig" }.sorted { $0.name < $1.name }).write(
                to: &expected, escaping: false)
            var shown: [Bytes: Bytes] = [:]
            let canonical = Form.canonical(text, omitting: "sig") { name, value in
                shown[Bytes(copying: name)] = shown[Bytes(copying: name)] ?? value
            }
            #expect(canonical == expected, "\(text)")
            #expect(shown == Dictionary(Form(parsing: text).fields) { first, _ in first }, "\(text)")
        }
    }

    @Test func oneFieldOfAQueryIsWhatTheParserFinds() {
        for text in damaged("ab=1&a=b=2&%62=%41&b&b=x+y".bytes) + damaged("a=%41&b=x&b=3".bytes) {
            #expect(Form.value(of: "b", in: text) == Form(parsing: text)["b"], "\(text)")
        }
        #expect(Form.value(of: "b", in: "ab=1&a=b=2&b=x+%41&b=3") == "x A")
        #expect(Form.value(of: "b", in: "a=%41&b=") == "")
        #expect(Form.value(of: "a_b", in: "a%5Fb=1&a_b=2") == "1")
    }

    @Test func fieldsOfOneLengthAreToldApartAndJoined() throws {
        let long = String(repeating: "x", count: 35)
        let head = Bytes("GET / HTTP/1.1\r\nOne: 1\r\nTwo: 2\r\n\(long): 3\r\none:\t4\nOther: 5\r\nHost: h\r\n\r\n")
        let headers = try #require(HTTPRequest(head: head)).headers
        #expect([headers["one"], headers["two"], headers["other"], headers["six"]] == ["1, 4", "2", "5", nil])
    }

    /// The signatures are from Python's hmac.
    @Test(arguments: [
        (0, 3, "7b2d4ea9181e7619fe6076b3198dfe1bcb9c89e00e48762586efcedf5cc8a7d0"),
        (4, 28, "5c936d061f56dbc73e701bc7c0c52f0560b94e094622feb214676af5b53bf09a"),
        (64, 0, "83026a325aaee70e36cfe607536aa1054104ad1077c36134810d4ccded1ccd3b"),
        (65, 55, "56b309135b99aa71a43ce65fe117677a2699cc14009972a5414ea8575e006d0c"),
        (131, 200, "f5bcf8430b5ba5e23557e42c8678cd2700730fd6b896a3ea4c9367b07a80bb28"),
    ])
    func aSignerMayBeUsedAgainAndFedInParts(keySize: Int, size: Int, expected: String) {
        let signer = Signer(key: Bytes(String(repeating: "k", count: keySize)))
        let message = Bytes(String(repeating: "m", count: size))
        #expect(signer.signature(of: message).hex.text == expected)
        let inParts = signer.hexSignature {
            $0.add(message.slice(0..<size / 3))
            $0.add(message.slice(size / 3..<size))
        }
        #expect(inParts.text == expected)
    }
}
