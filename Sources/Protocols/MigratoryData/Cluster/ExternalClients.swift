import SquallCore
import SquallWeb

/// The clients that gave an external token: what each subscribes to, and which members have it online.
///
/// Members tell each other of changes, and a client whose member is lost counts as offline.
struct ExternalClients {
    private final class ExternalClient {
        var subjects: OrderedTable<Bytes, Void> = OrderedTable()
        /// By rank: how many sessions it has with each member that has any.
        var hosts: NumberMap<Int> = NumberMap()
    }

    private var cards: OrderedTable<Bytes, ExternalClient> = OrderedTable()
    private var followers: [Bytes: OrderedTable<Bytes, ExternalClient>] = [:]

    /// The external tokens of the subject's subscribers that are offline.
    func absentees(of subject: Bytes) -> [Bytes] {
        guard let table = followers.isEmpty ? nil : followers[subject] else { return [] }
        return zip(table.keys, table.values).filter { $1.hosts.isEmpty }.map(\.0)
    }

    /// What a peer needs to hear, if it knows nothing.
    func introduction(by rank: Int) -> [Contact] {
        zip(cards.keys, cards.values).flatMap { token, card in
            let here = (0..<(card.hosts[rank] ?? 0)).map { _ in Contact(change: .online, token: token) }
            // Another member speaks for a client that it has online.
            let subjects = here.isEmpty && !card.hosts.isEmpty ? [] : card.subjects.keys
            return here + (here.isEmpty ? [] : [Contact(change: .clear, token: token)])
                + subjects.map { Contact(change: .add, token: token, subject: $0) }
        }
    }

    mutating func take(_ contact: Contact, from rank: Int) {
        let card = cards[contact.token] ?? ExternalClient()
        cards.set(card, for: contact.token)
        switch contact.change {
        case .online: card.hosts.update(rank, default: 0) { $0 += 1 }
        case .offline:
            if card.hosts[rank] == 1 { card.hosts.remove(rank) } else { card.hosts.update(rank) { $0 -= 1 } }
        case .add:
            card.subjects.set((), for: contact.subject)
            followers[contact.subject, default: OrderedTable()].set(card, for: contact.token)
        case .remove, .clear:
            for subject in contact.change == .clear ? card.subjects.keys : [contact.subject] {
                card.subjects.remove(subject)
                followers[subject]?.remove(contact.token)
            }
        }
    }

    func forget(_ rank: Int) { for card in cards.values { card.hosts.remove(rank) } }
}
