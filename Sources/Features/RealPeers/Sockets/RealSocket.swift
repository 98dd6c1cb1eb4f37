import CEpoll
import COpenSSL
import Glibc
import SquallCore

/// A TCP connection of the real network, with or without TLS. Nothing here blocks, and handshakes go on as it is used.
final class RealSocket {
    enum Failure: Error {
        case system(errno: Int32)
        case tls(String)

        var reason: String {
            switch self {
            case .system(let code): String(cString: strerror(code))
            case .tls(let reason): "TLS: " + reason
            }
        }

        /// Whether nothing listens at the address.
        var isRefusal: Bool { isOne(of: ECONNREFUSED) }
        /// Whether the peer had accepted the connection, and has reset it.
        var isReset: Bool { isOne(of: ECONNRESET, EPIPE) }
        /// Whether this host has run out of something, which says nothing of the peer.
        var isLocal: Bool { isOne(of: EMFILE, ENFILE, ENOBUFS, EADDRNOTAVAIL) }
        /// Whether another of the peer's addresses might do better.
        var isOfDialling: Bool { if case .system = self { !isReset } else { false } }

        fileprivate func isOne(of codes: Int32...) -> Bool {
            if case .system(let code) = self { codes.contains(code) } else { false }
        }
    }

    /// When unread bytes came, by the kernel's stamp.
    struct Arrival {
        let age: Interval
        /// The kernel merges segments that wait to be read, and keeps only the stamp of the last.
        let isExact: Bool
    }

    let descriptor: Int32
    /// What is yet to be written.
    var outbox: Bytes = Bytes()
    /// Whether any byte has got through in either direction.
    private(set) var hasWorked: Bool = false
    private(set) var isFinished: Bool = false
    /// Why nothing more can be written. What the peer sent before can still be read.
    private(set) var writeFailure: Failure?
    private var session: OpaquePointer?
    private var segmentsSeen: UInt32 = 0

    /// Takes over the descriptor. With TLS, `host` is the name to verify, or nil on the accepting side.
    init(_ descriptor: Int32, tls: TLSContext?, dialling host: String? = nil) throws(Failure) {
        self.descriptor = descriptor
        // The simulator has decided when each segment leaves.
        setOption(TCP_NODELAY, level: Int32(IPPROTO_TCP), to: 1 as Int32, on: descriptor)
        squall_enable_timestamps(descriptor)
        session = tls?.makeSession(on: descriptor, dialling: host)
        guard tls == nil || session != nil else { throw .tls(TLSContext.reason) }
    }

    convenience init(dialling address: SocketAddress, host: String, tls: TLSContext?) throws(Failure) {
        let descriptor = address.makeSocket()
        guard descriptor >= 0 else { throw .system(errno: errno) }
        try self.init(descriptor, tls: tls, dialling: host)
        guard address.withPointer({ connect(descriptor, $0, $1) }) == 0 || errno == EINPROGRESS else {
            throw .system(errno: errno)
        }
    }

    deinit {
        SSL_free(session)
        close(descriptor)
    }

    var isSecure: Bool { session != nil }
    /// Whether the peer's kernel has all that was to be written.
    var hasDeliveredAll: Bool { outbox.isEmpty && squall_unacknowledged_bytes(descriptor) == 0 }

    /// Of what has come since this was last asked. Nil if the kernel cannot say.
    func takeArrival() -> Arrival? {
        let (age, segments) = (squall_age_of_unread_data(descriptor), squall_data_segments_received(descriptor))
        defer { segmentsSeen = segments }
        return age < 0 ? nil : Arrival(age: Interval(nanoseconds: Int(age)), isExact: segments &- segmentsSeen == 1)
    }

    /// Empty until more comes, and for good once ``isFinished``. It fails only after the peer's last byte.
    func read(upTo limit: Int) throws(Failure) -> Bytes {
        try withUnsafeTemporaryAllocation(of: UInt8.self, capacity: limit) { buffer in
            Result { () throws(Failure) in
                let count = try transfer {
                    session.map { Int(SSL_read($0, buffer.baseAddress, Int32(limit))) }
                        ?? recv(descriptor, buffer.baseAddress, limit, 0)
                }
                // The kernel reports a reset once, and a write may have got that. EPIPE means that a FIN came first.
                if count ?? 0 == 0, let writeFailure, count == nil || !writeFailure.isOne(of: EPIPE) {
                    throw writeFailure
                }
                if count == 0 { isFinished = true }
                return Bytes(Array(buffer.prefix(count ?? 0)))
            }
        }.mapError { writeFailure ?? $0 }.get()
    }

    /// Writes as much of the outbox as the kernel takes, and returns that part.
    @discardableResult func flush() -> Bytes {
        let before = outbox
        do throws(Failure) {
            while !outbox.isEmpty, writeFailure == nil, let count = try write(outbox) { outbox.skip(count) }
        } catch {
            writeFailure = error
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

    /// Nil if it would block.
    private func write(_ pending: Bytes) throws(Failure) -> Int? {
        let count = try transfer {
            pending.span.withUnsafeBytes { bytes in
                session.map { Int(SSL_write($0, bytes.baseAddress, Int32(clamping: bytes.count))) }
                    ?? send(descriptor, bytes.baseAddress, bytes.count, Int32(MSG_NOSIGNAL))
            }
        }
        guard count != 0 else { throw .system(errno: EPIPE) }
        return count
    }

    /// The count of bytes that the call moved, zero at the end of the stream, or nil if it would block.
    private func transfer(_ call: () -> Int) throws(Failure) -> Int? {
        if session != nil { ERR_clear_error() }
        errno = 0
        let count = call()
        if count > 0 { hasWorked = true }
        guard count <= 0 else { return count }
        guard let session else {
            guard count < 0 else { return 0 }
            guard errno == EAGAIN || errno == EINTR else { throw .system(errno: errno) }
            return nil
        }
        switch SSL_get_error(session, Int32(count)) {
        case SSL_ERROR_WANT_READ, SSL_ERROR_WANT_WRITE: return nil
        case SSL_ERROR_ZERO_RETURN: return 0
        case SSL_ERROR_SYSCALL where errno == 0: return 0
        case SSL_ERROR_SYSCALL: throw .system(errno: errno)
        default:
            let verdict = SSL_get_verify_result(session)
            throw .tls(
                verdict == X509_V_OK ? TLSContext.reason : String(cString: X509_verify_cert_error_string(verdict)))
        }
    }
}
