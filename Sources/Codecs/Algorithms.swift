import COpenSSL

/// OpenSSL's digests and its HMAC. They are fetched once, since that costs more than hashing a short message does.
///
/// A fetched algorithm never changes, so all threads and runs may share it.
struct Algorithms: @unchecked Sendable {
    static let shared: Algorithms = Algorithms()

    let md5: OpaquePointer
    let sha1: OpaquePointer
    let sha256: OpaquePointer
    let hmac: OpaquePointer

    private init() {
        // The protocols prescribe MD5 and SHA-1, which the system's configuration may forbid. A new context has none.
        guard let library = OSSL_LIB_CTX_new(), let md5 = EVP_MD_fetch(library, "MD5", nil),
            let sha1 = EVP_MD_fetch(library, "SHA1", nil), let sha256 = EVP_MD_fetch(library, "SHA256", nil),
            let hmac = EVP_MAC_fetch(library, "HMAC", nil)
        else { fatalError("OpenSSL lacks MD5, SHA-1, SHA-256 or HMAC") }
        self.md5 = md5
        self.sha1 = sha1
        self.sha256 = sha256
        self.hmac = hmac
    }
}
