import SquallCodecs
import SquallCore
import Testing

/// Feeds the pieces one after another, and takes every message as soon as it is ready.
func decode<Decoder: ByteDecoder>(_ pieces: [[UInt8]], with decoder: Decoder) -> Result<
    [Decoder.Message], Decoder.Failure
> {
    var decoder = decoder
    var messages: [Decoder.Message] = []
    for piece in pieces {
        decoder.append(Bytes(piece))
        do {
            while let message = try decoder.next() { messages.append(message) }
        } catch {
            return .failure(error)
        }
    }
    return .success(messages)
}

/// The ways in which a network might deliver these messages: whole, byte by byte, coalesced, and cut at random.
func deliveries(of messages: [[UInt8]]) -> [[[UInt8]]] {
    let all = messages.flatMap { $0 }
    var random = RandomStream(seed: 1)
    let cuts = (0..<5).map { _ in
        let bounds = [0] + (0..<4).map { _ in random.integer(below: all.count) }.sorted() + [all.count]
        return zip(bounds, bounds.dropFirst()).map { Array(all[$0..<$1]) }
    }
    return [messages, all.map { [$0] }, [all]] + cuts
}

func verify<Decoder: ByteDecoder>(
    _ decoder: Decoder, reads messages: [[UInt8]], as expected: Result<[Decoder.Message], Decoder.Failure>,
    sourceLocation: SourceLocation = #_sourceLocation
) where Decoder.Message: Equatable, Decoder.Failure: Equatable {
    for pieces in deliveries(of: messages) {
        #expect(decode(pieces, with: decoder) == expected, "in \(pieces.count) pieces", sourceLocation: sourceLocation)
    }
}

/// Damaged input must not trap, and must mean the same however it is cut.
func verifyDamage<Decoder: ByteDecoder>(
    to valid: [UInt8], _ decoder: Decoder, sourceLocation: SourceLocation = #_sourceLocation
)
where Decoder.Message: Equatable, Decoder.Failure: Equatable {
    var random = RandomStream(seed: 2)
    for _ in 0..<300 {
        var bytes = valid
        for _ in 0...random.integer(below: 3) {
            bytes[random.integer(below: bytes.count)] =
                random.chance(0.5) ? random.bytes(1)[0] : valid[random.integer(below: valid.count)]
        }
        #expect(
            decode([bytes], with: decoder) == decode(bytes.map { [$0] }, with: decoder), sourceLocation: sourceLocation)
    }
}

extension String {
    var bytes: [UInt8] { Array(utf8) }
}
