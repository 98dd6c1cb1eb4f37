import SquallCore
import SquallWeb

/// The clients that gave an external token: what each subscribes to, and which members have it online.
///
/// Members tell each other of changes, and a client whose member is lost counts as offline.
struct ExternalClients {
    private final class ExternalClient {
        var subjects: OrderedTable<Bytes, Void> = OrderedTable()
        /// The ranks of the members that it has a session with.
        var hosts: [Int] = []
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
            let here = card.hosts.filter { $0 == rank }.map { _ in Contact(change: .online, token: token) }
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
        case .online: card.hosts.append(rank)
        case .offline: if let index = card.hosts.firstIndex(of: rank) { card.hosts.remove(at: index) }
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

    func forget(_ rank: Int) { for card in cards.values { card.hosts.removeAll { $0 == rank } } }
}
