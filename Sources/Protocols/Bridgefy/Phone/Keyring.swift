import SquallCodecs
import SquallCore

/// A phone's key pair, and the keys that it has agreed with others. There is no ratchet.
final class Keyring {
    private struct Contact {
        let publicKey: Bytes
        let key: Bytes
    }

    private let keys: KeyPair
    private var contacts: [Identifier: Contact] = [:]

    init?(using random: inout RandomStream) {
        guard let keys = KeyPair(secret: Bytes(random.bytes(Crypto.keySize))) else { return nil }
        self.keys = keys
    }

    var publicKey: Bytes { keys.publicKey }

    func knows(_ user: Identifier, by publicKey: Bytes? = nil) -> Bool {
        contacts[user].map { $0.publicKey == publicKey ?? $0.publicKey } ?? false
    }

    /// Returns false if the key is of no use.
    func add(_ user: Identifier, publicKey: Bytes) -> Bool {
        guard let key = key(with: publicKey) else { return false }
        contacts[user] = Contact(publicKey: publicKey, key: key)
        return true
    }

    /// If its receiver is a contact. The sender's public key goes with it, since the reply to an offer may have been lost.
    func seal(_ content: Bytes, under header: Envelope.Header) -> Bytes? {
        guard let key = contacts[header.receiver]?.key else { return nil }
        return Crypto.seal(content, header: header.sealedPart, key: key, nonce: header.nonce).map {
            "\(publicKey)\($0)"
        }
    }

    func open(_ envelope: Envelope) -> Bytes? {
        guard envelope.content.count >= Crypto.keySize else { return nil }
        var sealed = envelope.content
        let theirs = sealed.take(Crypto.keySize)
        guard let key = contacts[envelope.sender]?.key ?? key(with: theirs) else { return nil }
        return Crypto.open(sealed, header: envelope.header.sealedPart, key: key, nonce: envelope.header.nonce)
    }

    /// The same on both phones, unless somebody stood between them.
    func fingerprint(of own: Identifier, and user: Identifier) -> (displayable: Bytes, scannable: Bytes)? {
        guard let contact = contacts[user] else { return nil }
        let halves = [(own, publicKey), (user, contact.publicKey)].map {
            Crypto.hmacSHA256($1, key: $0.bytes).slice(0..<30)
        }
        let bytes = Array(halves.sorted().joined())
        let groups = stride(from: 0, to: bytes.count, by: 5).map { start in
            String(100_000 + bytes[start..<start + 5].reduce(0) { $0 << 8 | Int($1) } % 100_000).dropFirst()
        }
        return (Bytes(groups.joined(separator: " ")), Bytes(bytes.hex))
    }

    private func key(with publicKey: Bytes) -> Bytes? {
        keys.sharedSecret(with: publicKey).map { Crypto.hmacSHA256("squall mesh", key: $0) }
    }
}

extension Envelope.Header {
    /// What a seal covers besides the content.
    fileprivate var sealedPart: Bytes { "\(id.bytes)\(sender.bytes)\(receiver.bytes)" }
    fileprivate var nonce: Bytes { id.bytes.slice(0..<Crypto.nonceSize) }
}
