import SquallCodecs
import SquallCore

/// The application's memory of how it logged in, so that its replications can go on as that user after a restart.
struct Login {
    enum Repeat {
        case needless, due, underWay
        /// The server did not answer. The replications get their turn, and then it is due again.
        case failed
    }

    /// Nil after a logout.
    private(set) var call: Call?
    /// Whether there has ever been one.
    private(set) var isKnown: Bool = false
    private var session: Bytes?
    private var proof: Bytes?
    private var time: Instant = .start

    /// Takes the answer to any call. `session` is the one that the client has after it.
    mutating func take(_ response: HTTPResponse, to remote: Client.RemoteCall, in session: Bytes?, at now: Instant) {
        guard let given = response.sessionProof else {
            // A session that has run out is another one, and a call that crossed the login knows nothing of it.
            if session == self.session, remote.started >= time { (call, proof) = (nil, nil) }
            return
        }
        guard given != proof, Session.user(provenBy: given, in: session ?? Bytes(), among: remote.call.form) != nil
        else { return }
        (call, isKnown) = (remote.call.alone, true)
        (self.session, proof, time) = (session, given.compacted, now)
    }
}
