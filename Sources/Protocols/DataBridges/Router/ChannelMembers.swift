import SquallCore
import SquallWeb

/// A channel's members.
final class ChannelMembers {
    final class MemberKey {
        let session: Session
        let handle: Bytes
        /// Nil on a public channel, and for a backend.
        let token: TrustToken?
        let sysid: Bytes
        /// The type of the request that a faulty router has yet to answer.
        var owedAnswer: MessageType?

        init(_ session: Session, handle: Bytes, token: TrustToken?, owedAnswer: MessageType?) {
            self.session = session
            self.handle = handle
            self.token = token
            self.owedAnswer = owedAnswer
            sysid = token?.sysid ?? Bytes()
        }

        var identity: Identity? {
            var identity = session.identity
            identity?.sysid = sysid
            return identity
        }
    }

    let kind: NameKind
    /// Apart, so that a message costs nothing for those that it is not for.
    private(set) var backends: OrderedTable<StreamID, MemberKey> = OrderedTable()
    private(set) var clients: OrderedTable<StreamID, MemberKey> = OrderedTable()
    private var senders: OrderedTable<StreamID, MemberKey> = OrderedTable()
    var membership: Membership = Membership()

    init(_ kind: NameKind) { self.kind = kind }

    var isEmpty: Bool { backends.keys.isEmpty && clients.keys.isEmpty && senders.keys.isEmpty }
    /// Backends are no members.
    var members: [MemberKey] { clients.values + senders.values }

    func subscriber(_ session: Session) -> MemberKey? {
        session.pass.isBackend ? backends[session.stream] : clients[session.stream]
    }
    func seat(of session: Session) -> MemberKey? { subscriber(session) ?? senders[session.stream] }

    func add(_ seat: MemberKey, receives: Bool) {
        let stream = seat.session.stream
        if !receives {
            senders.set(seat, for: stream)
        } else if seat.session.pass.isBackend {
            backends.set(seat, for: stream)
        } else {
            clients.set(seat, for: stream)
        }
    }

    func remove(_ session: Session) -> MemberKey? {
        clients.remove(session.stream) ?? senders.remove(session.stream) ?? backends.remove(session.stream)
    }
}
