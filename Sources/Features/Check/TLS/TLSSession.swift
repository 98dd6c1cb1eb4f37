import SquallCore
import SquallModel

/// Follows both directions of a connection with TLS 1.2 or 1.3, and gives the changes of the plain streams inside it.
///
/// The handshake is read only to learn when each side changes its key. Nothing in it is judged or verified.
final class TLSSession {
    typealias News = ReassembledConnection.News

    private enum Protection {
        case plain
        /// A secret is looked up only once a record needs it.
        case awaiting(KeyLog.Label)
        case cipher(RecordCipher)
    }

    private final class Side {
        let isClient: Bool
        /// The start of a record.
        var input: Bytes = Bytes()
        /// The start of a handshake message, which may span records.
        var handshake: Bytes = Bytes()
        var protection: Protection = .plain
        /// In TLS 1.3, whether it has sent the Finished that ends the handshake. A later one changes no key.
        var isEstablished: Bool = false
        var hasClosed: Bool = false

        init(isClient: Bool) { self.isClient = isClient }
    }

    private enum EarlyData {
        case absent
        /// These records count only if the server says that it accepts them.
        case offered([TLSRecord])
        /// Some records may still be on their way, under a key that the server does not use.
        case refused
    }

    private static var earlyRecordLimit: Int { 256 }

    private let keys: KeyLog
    private let client: Side = Side(isClient: true)
    private let server: Side = Side(isClient: false)
    private var clientHello: ClientHello?
    /// Nil until the server's hello.
    private var schedule: KeySchedule?
    private var earlyData: EarlyData = .absent

    init(keys: KeyLog) { self.keys = keys }

    func isMidRecord(ofClient isClient: Bool) -> Bool {
        let side = isClient ? client : server
        return !side.input.isEmpty && !side.hasClosed
    }

    func add(_ change: StreamChange, fromClient: Bool, to news: inout [News]) throws(UnjudgedReason) {
        let side = fromClient ? client : server
        switch change {
        case .data where side.hasClosed, .finished where side.hasClosed:
            break
        case .data(let bytes):
            // Whatever the bytes turn out to hold, the side now has something on its way.
            news.append(.change(.data(Bytes()), fromClient: fromClient))
            side.input.append(bytes)
            while !side.hasClosed, let record = try TLSRecord(from: &side.input) {
                try receive(record, from: side, &news)
            }
        case .drained where isMidRecord(ofClient: fromClient):
            // The rest of the record has been written too.
            break
        default:
            news.append(.change(change, fromClient: fromClient))
        }
    }

    // MARK: Records

    private func receive(_ record: TLSRecord, from side: Side, _ news: inout [News]) throws(UnjudgedReason) {
        if side.isClient, record.type == .applicationData, case .offered(let held) = earlyData {
            guard held.count < Self.earlyRecordLimit else { throw .unreadable }
            earlyData = .offered(held + [record])
            return
        }
        guard let plain = try decrypt(record, from: side) else { return }
        switch plain.type {
        case .applicationData:
            // A server that answers has read a record which was passed over here as early data.
            if case .refused = earlyData { throw .tlsWrongSecret }
            news.append(.change(.data(plain.content), fromClient: side.isClient))
        case .handshake:
            side.handshake.append(plain.content)
            while let message = try HandshakeMessage(from: &side.handshake) {
                if side.isClient { try readFromClient(message) } else { try readFromServer(message, &news) }
            }
        case .changeCipherSpec:
            // TLS 1.3 sends it only to please middleboxes.
            if schedule?.isTLS13 == false { side.protection = .awaiting(.master) }
        case .alert:
            guard plain.content.count == 2 else { throw .tlsCorrupt }
            let isCloseNotify = plain.content[1] == 0
            let isFatal = plain.content[0] == 2
            guard isCloseNotify || isFatal else { return }
            side.hasClosed = true
            news.append(.change(isCloseNotify ? .finished : .reset, fromClient: side.isClient))
        }
    }

    /// Nil for early data that the server refused.
    private func decrypt(_ record: TLSRecord, from side: Side) throws(UnjudgedReason) -> TLSRecord? {
        if schedule?.isTLS13 == true, record.type != .applicationData { return record }
        guard var cipher = try cipher(of: side) else {
            guard record.type != .applicationData else { throw .tlsCorrupt }
            return record
        }
        let plain = cipher.open(record)
        side.protection = .cipher(cipher)
        if side.isClient, case .refused = earlyData {
            if plain != nil { earlyData = .absent }
            return plain
        }
        guard plain != nil else { throw cipher.isProven ? .tlsCorrupt : .tlsWrongSecret }
        return plain
    }

    private func cipher(of side: Side) throws(UnjudgedReason) -> RecordCipher? {
        switch side.protection {
        case .plain: nil
        case .awaiting(let label): try schedule?.cipher(label, isClient: side.isClient)
        case .cipher(let cipher): cipher
        }
    }

    // MARK: The handshake

    private func readFromClient(_ message: HandshakeMessage) throws(UnjudgedReason) {
        switch message {
        case .clientHello(let hello):
            clientHello = hello
            earlyData = hello.extensions.hasEarlyData ? .offered([]) : .absent
        case .endOfEarlyData: client.protection = .awaiting(.clientHandshake)
        case .finished: finishHandshake(of: client)
        case .keyUpdate: try updateKey(of: client)
        default: break
        }
    }

    private func readFromServer(_ message: HandshakeMessage, _ news: inout [News]) throws(UnjudgedReason) {
        switch message {
        case .serverHello(let hello):
            guard let clientHello else { throw .tlsCorrupt }
            guard !hello.extensions.isHTTP2 else { throw .http2 }
            schedule = KeySchedule(clientHello, hello, keys: keys)
            if hello.isTLS13 {
                client.protection = .awaiting(.clientHandshake)
                server.protection = .awaiting(.serverHandshake)
            } else {
                earlyData = .absent
            }
        case .encryptedExtensions(let extensions):
            guard !extensions.isHTTP2 else { throw .http2 }
            guard case .offered(let held) = earlyData else { return }
            earlyData = extensions.hasEarlyData ? .absent : .refused
            if extensions.hasEarlyData { client.protection = .awaiting(.earlyData) }
            for record in held { try receive(record, from: client, &news) }
        case .serverHelloDone:
            schedule?.isResumed = false
            schedule?.rememberSession()
        case .newSessionTicket(var body) where schedule?.isTLS13 == false:
            // The ticket follows its lifetime.
            _ = try body.takeNumber(size: 4)
            schedule?.rememberSession(as: try body.takeVector(lengthSize: 2))
        case .finished: finishHandshake(of: server)
        case .keyUpdate: try updateKey(of: server)
        default: break
        }
    }

    private func finishHandshake(of side: Side) {
        guard schedule?.isTLS13 == true, !side.isEstablished else { return }
        side.isEstablished = true
        side.protection = .awaiting(side.isClient ? .clientTraffic : .serverTraffic)
    }

    private func updateKey(of side: Side) throws(UnjudgedReason) {
        guard let cipher = try cipher(of: side) else { throw .tlsCorrupt }
        side.protection = .cipher(try cipher.updated())
    }
}
