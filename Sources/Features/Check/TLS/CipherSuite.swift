import SquallCodecs

/// What a cipher suite says about records. The key exchange does not matter to a reader that has the secrets.
struct CipherSuite {
    let algorithm: AEAD.Algorithm
    let derivation: KeyDerivation
    let tagSize: Int

    /// By its number in IANA's registry. Nil unless it has AES-GCM, AES-CCM or ChaCha20-Poly1305.
    init?(_ number: Int) {
        switch number {
        case 0x1301, 0x009c, 0x009e, 0x00a2, 0x00a8, 0x00aa, 0x00ac, 0xc02b, 0xc02f: self.init(.aes128GCM)
        case 0x1302, 0x009d, 0x009f, 0x00a3, 0x00a9, 0x00ab, 0x00ad, 0xc02c, 0xc030: self.init(.aes256GCM, .sha384)
        case 0x1303, 0xcca8...0xccae: self.init(.chaCha20Poly1305)
        case 0x1304, 0xc09c, 0xc09e, 0xc0a4, 0xc0a6, 0xc0ac: self.init(.aes128CCM)
        case 0xc09d, 0xc09f, 0xc0a5, 0xc0a7, 0xc0ad: self.init(.aes256CCM)
        case 0x1305, 0xc0a0, 0xc0a2, 0xc0a8, 0xc0aa, 0xc0ae: self.init(.aes128CCM, tagSize: 8)
        case 0xc0a1, 0xc0a3, 0xc0a9, 0xc0ab, 0xc0af: self.init(.aes256CCM, tagSize: 8)
        default: return nil
        }
    }

    private init(_ algorithm: AEAD.Algorithm, _ derivation: KeyDerivation = .sha256, tagSize: Int = 16) {
        self.algorithm = algorithm
        self.derivation = derivation
        self.tagSize = tagSize
    }
}
