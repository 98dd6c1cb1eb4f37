import SquallCodecs
import SquallCore
import SquallModel

/// A message of TLS's handshake, with as much of it as a reader of records needs.
enum HandshakeMessage {
    case clientHello(ClientHello)
    case serverHello(ServerHello)
    case helloRetryRequest
    /// Its form depends on the version.
    case newSessionTicket(body: Bytes)
    case endOfEarlyData
    case encryptedExtensions(TLSExtensions)
    case serverHelloDone
    case finished
    case keyUpdate
    case other

    private static var sizeLimit: Int { 1 << 20 }
    /// The random of a ServerHello that asks for another ClientHello (RFC 8446, section 4.1.3).
    private static let retryRandom: Bytes = Crypto.sha256("HelloRetryRequest")

    /// Takes the first message from the bytes. Nil until all of it is there.
    init?(from input: inout Bytes) throws(UnjudgedReason) {
        guard input.count >= 4 else { return nil }
        let size = input.span.number(at: 1, size: 3)
        guard size <= Self.sizeLimit else { throw .tlsCorrupt }
        guard input.count >= 4 + size else { return nil }
        let type = input.take(4)[0]
        var body = input.take(size)
        self =
            switch type {
            case 1: .clientHello(try ClientHello(body))
            case 2 where body.dropFirst(2).starts(with: Self.retryRandom): .helloRetryRequest
            case 2: .serverHello(try ServerHello(body))
            case 4: .newSessionTicket(body: body)
            case 5: .endOfEarlyData
            case 8: .encryptedExtensions(try TLSExtensions(from: &body))
            case 14: .serverHelloDone
            case 20: .finished
            case 24: .keyUpdate
            default: .other
            }
    }
}

struct ClientHello {
    let random: Bytes
    let extensions: TLSExtensions

    fileprivate init(_ body: Bytes) throws(UnjudgedReason) {
        var body = body
        _ = try body.takeNumber(size: 2)
        random = try body.takeField(size: 32).compacted
        // The session's id, and the cipher suites and compression methods on offer.
        for lengthSize in [1, 2, 1] { _ = try body.takeVector(lengthSize: lengthSize) }
        extensions = try TLSExtensions(from: &body)
    }
}

struct ServerHello {
    let isTLS13: Bool
    let random: Bytes
    let sessionID: Bytes
    let suite: CipherSuite
    let extensions: TLSExtensions

    fileprivate init(_ body: Bytes) throws(UnjudgedReason) {
        var body = body
        let legacyVersion = try body.takeNumber(size: 2)
        random = try body.takeField(size: 32).compacted
        sessionID = try body.takeVector(lengthSize: 1).compacted
        let suite = CipherSuite(try body.takeNumber(size: 2))
        let isCompressed = try body.takeNumber(size: 1) != 0
        extensions = try TLSExtensions(from: &body)
        let version = extensions.version ?? legacyVersion
        guard let suite, !isCompressed, version == 0x0303 || version == 0x0304 else { throw .tlsUnsupported }
        self.suite = suite
        isTLS13 = version == 0x0304
    }
}

struct TLSExtensions {
    /// The one that a server has chosen.
    private(set) var version: Int?
    /// Whether HTTP/2 is the only application protocol that is named, as when a server has chosen it.
    private(set) var isHTTP2: Bool = false
    /// Whether a client sends early data, or a server accepts it.
    private(set) var hasEarlyData: Bool = false
    /// With which a client asks to resume a session of TLS 1.2.
    private(set) var ticket: Bytes = Bytes()

    /// A hello of TLS 1.2 may end without any.
    fileprivate init(from body: inout Bytes) throws(UnjudgedReason) {
        var list = body.isEmpty ? Bytes() : try body.takeVector(lengthSize: 2)
        while !list.isEmpty {
            let type = try list.takeNumber(size: 2)
            var value = try list.takeVector(lengthSize: 2)
            switch type {
            case 16: isHTTP2 = value == "\0\u{3}\u{2}h2"
            case 35: ticket = value.compacted
            case 42: hasEarlyData = true
            case 43: version = try value.takeNumber(size: 2)
            default: break
            }
        }
    }
}

/// The fields of TLS's presentation language (RFC 8446, section 3).
extension Bytes {
    mutating func takeField(size: Int) throws(UnjudgedReason) -> Bytes {
        guard size <= count else { throw .tlsCorrupt }
        return take(size)
    }

    mutating func takeNumber(size: Int) throws(UnjudgedReason) -> Int {
        try takeField(size: size).reduce(0) { $0 << 8 | Int($1) }
    }

    mutating func takeVector(lengthSize: Int) throws(UnjudgedReason) -> Bytes {
        try takeField(size: takeNumber(size: lengthSize))
    }
}
