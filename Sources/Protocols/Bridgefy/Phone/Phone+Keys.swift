import SquallCodecs
import SquallCore

/// Secure connections, which are agreed over a link and outlive it.
extension Phone {
    mutating func offerKey(to user: Identifier, _ context: inout Context) {
        do throws(SDKError) {
            guard session.keyring?.knows(user) != true else { throw .connectionIsAlreadySecure }
            guard let peer = peers.index(of: user) else { throw .peerIsNotConnected }
            guard let keyring = keyring(&context) else { throw .cannotCreateSecureConnection }
            peers[peer].isOfferedKey = true
            send(.keyOffer(keyring.publicKey), to: peer, &context)
        } catch {
            context.emit(PhoneEvent.didFailToSecure, user, because: error)
        }
    }

    mutating func takeKey(_ key: Bytes, from peer: Int, isOffer: Bool, _ context: inout Context) {
        guard let user = peers[peer].user else { return }
        // Both may have offered at once.
        let isNews = session.keyring?.knows(user, by: key) != true
        peers[peer].isOfferedKey = false
        guard let keyring = keyring(&context), keyring.add(user, publicKey: key) else {
            return context.emit(PhoneEvent.didFailToSecure, user, because: .cannotCreateSecureConnection)
        }
        if isOffer { send(.keyReply(keyring.publicKey), to: peer, &context) }
        if isNews { context.emit(PhoneEvent.didSecure, user) }
    }

    func reportFingerprint(for user: Identifier, _ context: inout Context) {
        let answer = session.keyring?.fingerprint(of: session.user, and: user).map { fingerprint -> JSON in
            ["displayable": .string(fingerprint.displayable), "scannable": .string(fingerprint.scannable)]
        }
        context.emit(Event(EventType.reply.kind, data: (answer ?? .null).encoded()))
    }

    func verify(_ given: Bytes, for user: Identifier, _ context: inout Context) {
        let own = session.keyring?.fingerprint(of: session.user, and: user)
        context.emit(
            Event(EventType.reply.kind, data: JSON.bool([own?.displayable, own?.scannable].contains(given)).encoded()))
    }

    private mutating func keyring(_ context: inout Context) -> Keyring? {
        if session.keyring == nil { session.keyring = Keyring(using: &context.random) }
        return session.keyring
    }
}
