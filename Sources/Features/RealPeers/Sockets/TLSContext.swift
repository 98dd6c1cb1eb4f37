import COpenSSL
import Glibc

/// OpenSSL's settings for one side of TLS.
final class TLSContext {
    private let handle: OpaquePointer

    /// For a listener. Both files are PEM, and the first may hold a chain.
    convenience init(certificate: String, key: String) throws(BridgeError) {
        try self.init(TLS_server_method())
        // Without this, OpenSSL would ask the terminal for an encrypted key's password.
        SSL_CTX_set_default_passwd_cb(handle) { _, _, _, _ in 0 }
        try Self.require(SSL_CTX_use_certificate_chain_file(handle, certificate), toRead: "certificate", certificate)
        try Self.require(SSL_CTX_use_PrivateKey_file(handle, key, SSL_FILETYPE_PEM), toRead: "key", key)
        try Self.require(SSL_CTX_check_private_key(handle), toRead: "key", key)
    }

    /// For dialling: the server's certificate must come from one that the system trusts, or from one in this file.
    convenience init(trusting certificate: String?) throws(BridgeError) {
        try self.init(TLS_client_method())
        SSL_CTX_set_verify(handle, SSL_VERIFY_PEER, nil)
        SSL_CTX_set_default_verify_paths(handle)
        guard let certificate else { return }
        try Self.require(SSL_CTX_load_verify_locations(handle, certificate, nil), toRead: "certificate", certificate)
        // So that the server's own certificate will do, whoever signed it.
        X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(handle), UInt(X509_V_FLAG_PARTIAL_CHAIN))
    }

    private init(_ method: OpaquePointer?) throws(BridgeError) {
        ERR_clear_error()
        guard let handle = SSL_CTX_new(method) else { throw BridgeError("cannot set up TLS: \(Self.reason)") }
        squall_configure_context(handle)
        self.handle = handle
    }

    deinit { SSL_CTX_free(handle) }

    /// The first of OpenSSL's errors on this thread, which is the cause of the others.
    static var reason: String {
        defer { ERR_clear_error() }
        return ERR_reason_error_string(ERR_get_error()).map { String(cString: $0) } ?? systemReason
    }

    /// The caller frees it. With a `host` it is a client's, and the server's certificate must be for that host.
    func makeSession(on descriptor: Int32, dialling host: String?) -> OpaquePointer? {
        guard let session = SSL_new(handle) else { return nil }
        SSL_set_fd(session, descriptor)
        guard let host else {
            SSL_set_accept_state(session)
            return session
        }
        SSL_set_connect_state(session)
        let isAddress = X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host) == 1
        guard isAddress || SSL_set1_host(session, host) == 1 && squall_set_server_name(session, host) == 1 else {
            SSL_free(session)
            return nil
        }
        return session
    }

    private static func require(_ status: Int32, toRead what: String, _ path: String) throws(BridgeError) {
        guard status != 1 else { return }
        let cause = reason
        throw BridgeError("cannot use the TLS \(what) '\(path)': \(access(path, R_OK) == 0 ? cause : systemReason)")
    }
}
