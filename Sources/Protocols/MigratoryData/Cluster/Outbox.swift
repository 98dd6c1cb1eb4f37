import SquallCore

/// The publications that a member has taken and not yet seen committed. Each new coordinator is sent them again.
struct Outbox {
    private struct Item {
        let publication: Publication
        let group: Int
        let serial: Int
        let deadline: Instant
    }

    private var items: [Publication.ID: Item] = [:]
    private var added: Int = 0

    /// One that is here already keeps its place in the order.
    mutating func add(_ publication: Publication, in group: Int, deadline: Instant) {
        added += 1
        let serial = items[publication.id]?.serial ?? added
        items[publication.id] = Item(publication: publication, group: group, serial: serial, deadline: deadline)
    }

    mutating func remove(_ id: Publication.ID) -> Publication? { items.removeValue(forKey: id)?.publication }

    func publications(in group: Int) -> [Publication] { publications { $0.group == group } }

    /// Removes those whose time is up.
    mutating func expire(at now: Instant) -> [Publication] {
        publications { $0.deadline <= now }.compactMap { remove($0.id) }
    }

    private func publications(where isWanted: (Item) -> Bool) -> [Publication] {
        items.values.filter(isWanted).sorted { $0.serial < $1.serial }.map(\.publication)
    }
}
