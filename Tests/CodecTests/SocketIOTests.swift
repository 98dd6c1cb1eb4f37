import SquallCodecs
import SquallCore
import Testing

struct SocketIOTests {
    /// A frame that starts with `+` is binary.
    func read(_ frames: [String], _ revision: SocketIO.Revision = .four) throws(SocketIO.Failure) -> [SocketIO.Packet] {
        var (decoder, packets) = (SocketIO.Decoder(revision), [SocketIO.Packet]())
        for frame in frames {
            let packet =
                try frame.hasPrefix("+")
                ? decoder.read(binary: Bytes(String(frame.dropFirst()))) : decoder.read(text: Bytes(frame))
            packets += packet.map { [$0] } ?? []
        }
        return packets
    }

    @Test func readsWhatItWrites() throws {
        let packets: [SocketIO.Packet] = [
            .open("{}"), .close, .ping("probe"), .pong(""), .connect(""), .connect("{}"), .disconnect,
            .connectError("{}"),
            .event(SocketIO.Event("[1]")), .other,
        ]
        #expect(try read(packets.map(\.text.text)) == packets)
    }

    @Test func joinsAnEventToItsAttachmentsAcrossAPing() throws {
        #expect(
            try read(["452-[1]", "+a", "2", "+b"]) == [
                .ping(""), .event(SocketIO.Event("[1]", attachments: 2, first: "a")),
            ])
        #expect(
            try read(["451-[1]", "+\u{4}\u{4}a"], .three) == [
                .event(SocketIO.Event("[1]", attachments: 1, first: "\u{4}a"))
            ])
        #expect(try read(["451-/,7[1]", "+"]) == [.event(SocketIO.Event("[1]", attachments: 1))])
    }

    @Test func passesOverOtherNamespacesAndAcknowledgements() throws {
        #expect(
            try read(["42/chat,[1]", "451-/chat,[1]", "+a", "431[]", "461-1[]", "+a"]) == [
                .other, .other, .other, .other,
            ])
    }

    @Test(
        arguments: [
            ([""], .unknownPacket), (["7"], .unknownPacket), (["4"], .unknownPacket), (["47"], .unknownPacket),
            (["45[1]"], .malformedCount),
            (["4599999-[1]"], .malformedCount), (["+a"], .strayAttachment),
            (["451-[1]", "451-[1]"], .missingAttachment),
            (["451-[1]", "+a"], .missingMarker), (["451-[1]", "+"], .missingMarker),
        ] as [([String], SocketIO.Failure)])
    func refuses(frames: [String], failure: SocketIO.Failure) { #expect(throws: failure) { try read(frames, .three) } }

    /// The quick way through an array must agree with the whole parser, on good input and on damaged.
    @Test func readsElementsAsTheParserDoes() {
        let valid = #"["db",54,"a",null,null,{"k":1},"",true,false,null,0,170,null]"#.bytes
        var random = RandomStream(seed: 1)
        for round in 0..<3000 {
            var bytes = valid
            for _ in 0..<round % 3 {
                let (index, byte) = (
                    random.integer(below: bytes.count),
                    (valid + #" \-.e"#.bytes)[random.integer(below: valid.count + 5)]
                )
                if random.chance(0.5) { bytes[index] = byte } else { bytes.remove(at: index) }
            }
            let input = Bytes(bytes)
            var elements: [JSON?] = []
            let isArray: Void? = try? JSONElements.forEach(in: input.span) {
                elements.append(try? JSON(parsing: input.slice($0.range)))
            }
            let read = isArray.map { elements }
            #expect(read == (try? JSON(parsing: input))?.elements, "\(input)")
        }
    }
}
