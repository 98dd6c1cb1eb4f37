import SquallCodecs
import SquallCore
import SquallModel

/// Decrypts the records that one side sends under one key, in their order.
struct RecordCipher {
    private let suite: CipherSuite
    private let aead: AEAD
    /// The nonce, or its first four bytes if each record brings the rest.
    private let iv: Bytes
    /// Nil in TLS 1.2.
    private let trafficSecret: Bytes?
    private var sequence: UInt64 = 0

    /// Of TLS 1.3 (RFC 8446, section 7.3).
    init(_ suite: CipherSuite, trafficSecret secret: Bytes) throws(UnjudgedReason) {
        guard let key = suite.derivation.expand(secret, label: "key", count: suite.algorithm.keySize),
            let iv = suite.derivation.expand(secret, label: "iv", count: Crypto.nonceSize)
        else { throw .tlsUnsupported }
        try self.init(suite, key: key, iv: iv, trafficSecret: secret)
    }

    /// Of TLS 1.2 (RFC 5246, section 6.3). `randoms` are the server's and then the client's.
    init(_ suite: CipherSuite, masterSecret: Bytes, randoms: Bytes, isClient: Bool) throws(UnjudgedReason) {
        let keySize = suite.algorithm.keySize
        let ivSize = suite.algorithm == .chaCha20Poly1305 ? Crypto.nonceSize : 4
        let size = 2 * (keySize + ivSize)
        guard var block = suite.derivation.prf(masterSecret, label: "key expansion", seed: randoms, count: size) else {
            throw .tlsUnsupported
        }
        let keys = (client: block.take(keySize), server: block.take(keySize))
        let ivs = (client: block.take(ivSize), server: block.take(ivSize))
        try self.init(
            suite, key: isClient ? keys.client : keys.server, iv: isClient ? ivs.client : ivs.server, trafficSecret: nil
        )
    }

    private init(_ suite: CipherSuite, key: Bytes, iv: Bytes, trafficSecret: Bytes?) throws(UnjudgedReason) {
        guard let aead = AEAD(suite.algorithm, key: key, tagSize: suite.tagSize) else { throw .tlsUnsupported }
        self.suite = suite
        self.aead = aead
        self.iv = iv
        self.trafficSecret = trafficSecret
    }

    /// Whether it has decrypted a record, which shows that its secret is right.
    var isProven: Bool { sequence > 0 }

    /// The cipher that follows a KeyUpdate.
    func updated() throws(UnjudgedReason) -> RecordCipher {
        guard let secret = trafficSecret,
            let next = suite.derivation.expand(secret, label: "traffic upd", count: secret.count)
        else { throw .tlsCorrupt }
        return try RecordCipher(suite, trafficSecret: next)
    }

    /// Nil if the record was not sealed with this key, as the next one.
    mutating func open(_ record: TLSRecord) -> TLSRecord? {
        guard let plain = trafficSecret == nil ? openTLS12(record) : openTLS13(record) else { return nil }
        sequence += 1
        return plain
    }

    private func openTLS12(_ record: TLSRecord) -> TLSRecord? {
        var record = record
        let explicitSize = Crypto.nonceSize - iv.count
        guard case let size = record.content.count - explicitSize - suite.tagSize, size >= 0 else { return nil }
        let nonce: Bytes = explicitSize == 0 ? implicitNonce : "\(iv)\(record.content.take(explicitSize))"
        var header: [UInt8] = []
        header.append(bigEndian: sequence)
        header += record.header(forSize: size)
        guard let plain = aead.open(record.content, header: Bytes(header), nonce: nonce) else { return nil }
        record.content = plain
        return record
    }

    /// The true type follows the content, and any number of zeros follow that.
    private func openTLS13(_ record: TLSRecord) -> TLSRecord? {
        var record = record
        let header = Bytes(record.header(forSize: record.content.count))
        guard let padded = aead.open(record.content, header: header, nonce: implicitNonce),
            let end = padded.lastIndex(where: { $0 != 0 }), let type = TLSRecord.ContentType(rawValue: padded[end])
        else { return nil }
        record.type = type
        record.content = padded.slice(0..<end)
        return record
    }

    private var implicitNonce: Bytes {
        var counter = [UInt8](zeros: Crypto.nonceSize - 8)
        counter.append(bigEndian: sequence)
        return Bytes(zip(iv, counter).map(^))
    }
}
