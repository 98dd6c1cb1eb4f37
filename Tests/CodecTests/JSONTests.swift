import Foundation
import SquallCodecs
import SquallCore
import Testing

struct JSONTests {
    let decoder = SquallCodecs.JSONDecoder(limit: .kibibytes(1))
    static let sample =
        #"{"a":"plain","b":"q\"\\\/\b\f\n\r\t\u00e9\ud83d\ude00é😀","c":[1,-0.5e+3,true,false,null,{}],"d":{"e":"x"} , "f" : 0}"#

    @Test func readsOneValueAfterAnother() {
        let object: JSON = [
            "a": "plain", "b": "q\"\\/\u{8}\u{c}\n\r\té😀é😀",
            "c": .array([.number("1"), .number("-0.5e+3"), .bool(true), .bool(false), .null, [:]]), "d": ["e": "x"],
            "f": .number("0"),
        ]
        verify(
            decoder, reads: [Self.sample.bytes, "[[]]".bytes, "12\n".bytes, #""""#.bytes],
            as: .success([object, .array([.array([])]), .number("12"), ""]))
    }

    @Test(arguments: [
        "", "{", "[1,]", #"{"a":1,}"#, #"{"a":"b",}"#, #"{"a" 1}"#, "{a:1}", "[1}", #"{"a":1]"#, "01", "1.", ".5", "+1",
        "1e", "-", "tru",
        "nulll", "NaN", "'a'", #""\x""#, #""\u12g4""#, "\"\t\"", #""a"#, "1 2", "{} x", #"{"a":"b""c":"d"}"#, "[,1]",
    ])
    func refusesWhatTheGrammarDoes(text: String) {
        #expect(throws: JSONError.self) { try JSON(parsing: Bytes(text)) }
        #expect(throws: JSONError.self) { try JSONMembers.forEach(in: Bytes(text)) { _, _ in } }
    }

    @Test(
        arguments: [[0xc0, 0x80], [0xed, 0xa0, 0x80], [0xf4, 0x90, 0x80, 0x80], [0xe2, 0x82], [0x80]] as [[UInt8]])
    func refusesMalformedUTF8(bytes: [UInt8]) {
        verify(decoder, reads: [[0x22] + bytes + [0x22]], as: .failure(.invalidString(offset: 1)))
    }

    @Test func utf8ValidationAgreesWithTheStandardLibrary() {
        var random = RandomStream(seed: 1)
        let edges: [UInt8] = [
            0x41, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc1, 0xc2, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xf5,
        ]
        for _ in 0..<5000 {
            let bytes =
                [UInt8](repeating: 0x20, count: random.integer(below: 20))
                + (0...random.integer(below: 4)).map { _ in edges[random.integer(below: 16)] }
            let isValid = bytes.span.firstInvalidUTF8 == nil
            #expect(isValid == (String(validating: bytes, as: UTF8.self) != nil))
        }
    }

    @Test func hasLimits() {
        verify(decoder, reads: [String(repeating: "[", count: 129).bytes], as: .failure(.tooDeep))
        verify(decoder, reads: [("\"" + String(repeating: "x", count: 1024)).bytes], as: .failure(.tooLarge))
    }

    @Test func halfASurrogatePairIsReplaced() throws {
        #expect(try JSON(parsing: #""\ud83dx\ude00""#) == "\u{fffd}x\u{fffd}")
    }

    @Test func membersComeWithNestedValuesWhole() throws {
        let text = Bytes(Self.sample)
        var members: [String] = []
        try JSONMembers.forEach(in: text) {
            members.append("\($0.text(in: text))=\($1.text(in: text).text.prefix(30))")
        }
        #expect(
            members == [
                "a=plain", "b=q\"\\/\u{8}\u{c}\n\r\té😀é😀", "c=[1,-0.5e+3,true,false,null,{}]", #"d={"e":"x"}"#, "f=0",
            ])
    }

    @Test func bothReadersAgreeOnDamagedObjects() {
        var random = RandomStream(seed: 5)
        let valid = #"{"event":"tick","channel":"news","data":"x","n":[1,{"a":"b"}]}"#.bytes
        for _ in 0..<2000 {
            var bytes = valid
            bytes[random.integer(below: bytes.count)] = valid[random.integer(below: valid.count)]
            var count = 0
            let isRead = (try? JSONMembers.forEach(in: Bytes(bytes)) { _, _ in count += 1 }) != nil
            #expect((isRead ? count : nil) == (try? JSON(parsing: Bytes(bytes)))?.members?.count)
        }
    }

    @Test(arguments: [false, true]) func foundationReadsWhatIsWritten(pretty: Bool) throws {
        let text = String(String.UnicodeScalarView((0..<0x90).compactMap(Unicode.Scalar.init))) + "😀"
        let encoded = (["list": .array([JSON(text), .string(Bytes([0x61, 0xff]))]), "none": .array([])] as JSON)
            .encoded(pretty: pretty)
        let decoded = try Foundation.JSONDecoder().decode([String: [String]].self, from: Data(encoded))
        #expect(decoded == ["list": [text, "a\u{fffd}"], "none": []])
    }

    @Test func survivesDamage() { verifyDamage(to: Self.sample.bytes, decoder) }
}

extension JSONMembers {
    fileprivate static func forEach(in text: Bytes, _ body: (JSONToken, JSONToken) -> Void) throws(JSONError) {
        var members = JSONMembers()
        while let (key, value) = try members.next(in: text.span) { body(key, value) }
    }
}
