import COpenSSL
import Glibc
import SquallCore

/// A TCP connection of the real network, with or without TLS. Nothing here blocks, and handshakes go on as it is used.
final class RealSocket {
    enum Failure: Error {
        case system(String)
        case tls(String)

        var reason: String {
            switch self {
            case .system(let reason): reason
            case .tls(let reason): "TLS: " + reason
            }
        }
    }

    let descriptor: Int32
    /// What is yet to be written.
    var outbox: Bytes = Bytes()
    /// Whether any byte has got through in either direction, and whether any has come.
    private(set) var hasWorked: Bool = false
    private(set) var hasReceived: Bool = false
    private(set) var isFinished: Bool = false
    private var session: OpaquePointer?

    /// Takes over the descriptor. With TLS, `host` is the name to verify, or nil on the accepting side.
    init(_ descriptor: Int32, tls: TLSContext?, dialling host: String? = nil) throws(Failure) {
        self.descriptor = descriptor
        // The simulator has decided when each segment leaves.
        setOption(TCP_NODELAY, level: Int32(IPPROTO_TCP), to: 1 as Int32, on: descriptor)
        session = tls?.makeSession(on: descriptor, dialling: host)
        guard tls == nil || session != nil else { throw .tls(TLSContext.reason) }
    }

    convenience init(dialling address: SocketAddress, host: String, tls: TLSContext?) throws(Failure) {
        let descriptor = address.makeSocket()
        guard descriptor >= 0 else { throw .system(systemReason) }
        try self.init(descriptor, tls: tls, dialling: host)
        guard address.withPointer({ connect(descriptor, $0, $1) }) == 0 || errno == EINPROGRESS else {
            throw .system(systemReason)
        }
    }

    deinit {
        SSL_free(session)
        close(descriptor)
    }

    /// Empty until more comes, and for good once ``isFinished``.
    func read(upTo limit: Int) throws(Failure) -> Bytes {
        try withUnsafeTemporaryAllocation(of: UInt8.self, capacity: limit) { buffer in
            Result { () throws(Failure) in
                let count = try transfer {
                    session.map { Int(SSL_read($0, buffer.baseAddress, Int32(limit))) }
                        ?? recv(descriptor, buffer.baseAddress, limit, 0)
                }
                if count == 0 { isFinished = true } else if count != nil { hasReceived = true }
                return Bytes(Array(buffer.prefix(count ?? 0)))
            }
        }.get()
    }

    /// Writes as much of the outbox as the kernel takes, and returns that part.
    @discardableResult func flush() throws(Failure) -> Bytes {
        let before = outbox
        while !outbox.isEmpty {
            let pending = outbox
            let count = try transfer {
                pending.span.withUnsafeBytes { bytes in
                    session.map { Int(SSL_write($0, bytes.baseAddress, Int32(clamping: bytes.count))) }
                        ?? send(descriptor, bytes.baseAddress, bytes.count, Int32(MSG_NOSIGNAL))
                }
            }
            guard let count else { break }
            guard count > 0 else { throw .system("the peer has closed the connection") }
            outbox.skip(count)
        }
        return before.slice(0..<before.count - outbox.count)
    }

    /// Tells the peer that nothing more will come.
    func finishWriting() {
        if let session, SSL_is_init_finished(session) == 1 { SSL_shutdown(session) }
        shutdown(descriptor, Int32(SHUT_WR))
    }

    /// Makes closing a reset.
    func abandon() { setOption(SO_LINGER, to: linger(l_onoff: 1, l_linger: 0), on: descriptor) }

    /// The count of bytes that the call moved, zero at the end of the stream, or nil if it would block.
    private func transfer(_ call: () -> Int) throws(Failure) -> Int? {
        if session != nil { ERR_clear_error() }
        errno = 0
        let count = call()
        if count > 0 { hasWorked = true }
        guard count <= 0 else { return count }
        guard let session else {
            guard count < 0 else { return 0 }
            guard errno == EAGAIN || errno == EINTR else { throw .system(systemReason) }
            return nil
        }
        switch SSL_get_error(session, Int32(count)) {
        case SSL_ERROR_WANT_READ, SSL_ERROR_WANT_WRITE: return nil
        case SSL_ERROR_ZERO_RETURN: return 0
        case SSL_ERROR_SYSCALL where errno == 0: return 0
        case SSL_ERROR_SYSCALL: throw .system(systemReason)
        default:
            let verdict = SSL_get_verify_result(session)
            throw .tls(
                verdict == X509_V_OK ? TLSContext.reason : String(cString: X509_verify_cert_error_string(verdict)))
        }
    }
}
