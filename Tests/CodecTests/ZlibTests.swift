import SquallCodecs
import SquallCore
import Testing

struct ZlibTests {
    /// Python's `zlib.compress(b"a" * 1000)`.
    let packed = Bytes([
        0x78, 0x9c, 0x4b, 0x4c, 0x1c, 0x05, 0xa3, 0x60, 0x14, 0x0c, 0x77, 0x00, 0x00, 0xf9, 0xd8, 0x7a, 0xf8,
    ])
    let plain = Bytes(String(repeating: "a", count: 1000))

    @Test func inflatesUpToItsLimit() throws {
        #expect(try Zlib.inflated(packed, limit: ByteCount(1000)) == plain)
        #expect(throws: Zlib.Failure.tooLarge) { try Zlib.inflated(packed, limit: ByteCount(999)) }
    }

    @Test func refusesAStreamThatIsCutShortOrGoesOn() {
        for bytes in (0..<packed.count).map({ packed.slice(0..<$0) }) + ["\(packed)x"] {
            #expect(throws: Zlib.Failure.malformed) { try Zlib.inflated(bytes, limit: .mebibytes(1)) }
        }
    }

    @Test func inflatesGzipAndChecksItsSum() throws {
        let head: [UInt8] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 2, 3] + packed.dropFirst(2).dropLast(4)
        let whole = Bytes(head + [0x03, 0xda, 0x38, 0x9a, 0xe8, 3, 0, 0])
        #expect(try Zlib.inflated(whole, from: .gzip, limit: ByteCount(1000)) == plain)
        for bytes in [packed, Bytes(head + [0, 0, 0, 0, 0xe8, 3, 0, 0])] {
            #expect(throws: Zlib.Failure.malformed) { try Zlib.inflated(bytes, from: .gzip, limit: ByteCount(1000)) }
        }
    }

    @Test func compressesOnlyWhatGetsSmaller() throws {
        #expect(try Zlib.inflated(#require(Zlib.compressed(plain)), limit: .mebibytes(1)) == plain)
        #expect(Zlib.compressed("abc") == nil && Zlib.compressed("") == nil)
    }
}
