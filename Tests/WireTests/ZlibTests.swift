import SquallCore
import SquallWire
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

    @Test func compressesOnlyWhatGetsSmaller() throws {
        #expect(try Zlib.inflated(#require(Zlib.compressed(plain)), limit: .mebibytes(1)) == plain)
        #expect(Zlib.compressed("abc") == nil && Zlib.compressed("") == nil)
    }
}
