import SquallCore
import SquallModel

/// A record of TLS, as it is on the wire or once it has been decrypted.
struct TLSRecord {
    enum ContentType: UInt8 {
        case changeCipherSpec = 20
        case alert, handshake, applicationData
    }

    private static var headerSize: Int { 5 }
    /// With the most that encryption may add.
    private static var sizeLimit: Int { 16_384 + 2_048 }

    var type: ContentType
    let version: Int
    var content: Bytes

    /// Takes the first record from the bytes. Nil until all of it is there.
    init?(from input: inout Bytes) throws(UnjudgedReason) {
        guard input.count >= Self.headerSize else { return nil }
        let size = input.span.number(at: 3, size: 2)
        guard input.isTLS, let type = ContentType(rawValue: input[0]), size <= Self.sizeLimit else { throw .tlsCorrupt }
        guard input.count >= Self.headerSize + size else { return nil }
        self.type = type
        version = input.span.number(at: 1, size: 2)
        input.skip(Self.headerSize)
        content = input.take(size)
    }

    /// The header that it would have with so much content.
    func header(forSize size: Int) -> [UInt8] {
        var header = [type.rawValue]
        header.append(bigEndian: UInt16(version))
        header.append(bigEndian: UInt16(size))
        return header
    }
}

extension Bytes {
    /// Whether it starts as a record of TLS does.
    package var isTLS: Bool { count >= 3 && (0x14...0x17).contains(self[0]) && self[1] == 3 && self[2] <= 4 }
}
