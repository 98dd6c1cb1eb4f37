import SquallCore
import SquallModel

/// Finds the secrets of one handshake in the key log, and makes ciphers of them.
struct KeySchedule {
    private let keys: KeyLog
    private let clientHello: ClientHello
    private let serverHello: ServerHello
    /// In TLS 1.2, a handshake that has no ServerHelloDone resumes a session.
    var isResumed: Bool = true

    init(_ clientHello: ClientHello, _ serverHello: ServerHello, keys: KeyLog) {
        self.keys = keys
        self.clientHello = clientHello
        self.serverHello = serverHello
    }

    var isTLS13: Bool { serverHello.isTLS13 }

    func cipher(_ label: KeyLog.Label, isClient: Bool) throws(UnjudgedReason) -> RecordCipher {
        guard let secret = isTLS13 ? keys.secret(label, for: clientHello.random) : masterSecret else {
            throw .tlsNoSecret
        }
        if isTLS13 { return try RecordCipher(serverHello.suite, trafficSecret: secret) }
        let randoms: Bytes = "\(serverHello.random)\(clientHello.random)"
        return try RecordCipher(serverHello.suite, masterSecret: secret, randoms: randoms, isClient: isClient)
    }

    /// A later handshake of TLS 1.2 may name this session by its id.
    func rememberSession() { rememberSession(as: serverHello.sessionID) }

    /// Or by a ticket.
    func rememberSession(as name: Bytes) {
        if !name.isEmpty, let masterSecret { keys.resumable[name.compacted] = masterSecret }
    }

    private var masterSecret: Bytes? {
        if let logged = keys.secret(.master, for: clientHello.random) { return logged }
        return isResumed ? keys.resumable[clientHello.extensions.ticket] ?? keys.resumable[serverHello.sessionID] : nil
    }
}
