import SquallCore

/// The publications that a member has taken and not yet seen committed. Each new coordinator is sent them again.
struct Outbox {
    private struct Item {
        let publication: Publication
        let group: Int
        let serial: Int
        let deadline: Instant
    }

    /// By the keys of their ids.
    private var items: NumberMap<Item> = NumberMap()
    /// No deadline is earlier.
    private var firstDeadline: Instant = .never
    private var added: Int = 0

    /// One that is here already keeps its place in the order.
    mutating func add(_ publication: Publication, in group: Int, deadline: Instant) {
        added += 1
        let serial = items[publication.id.key]?.serial ?? added
        firstDeadline = items.isEmpty ? deadline : min(firstDeadline, deadline)
        items.set(
            Item(publication: publication, group: group, serial: serial, deadline: deadline), for: publication.id.key)
    }

    mutating func remove(_ id: Publication.ID) -> Publication? { items.remove(id.key)?.publication }

    func publications(in group: Int) -> [Publication] { publications { $0.group == group } }

    /// Removes those whose time is up.
    mutating func expire(at now: Instant) -> [Publication] {
        guard !items.isEmpty, firstDeadline <= now else { return [] }
        let expired = publications { $0.deadline <= now }.compactMap { remove($0.id) }
        firstDeadline = items.entries.map(\.value.deadline).min() ?? .never
        return expired
    }

    private func publications(where isWanted: (Item) -> Bool) -> [Publication] {
        items.isEmpty
            ? [] : items.entries.map(\.value).filter(isWanted).sorted { $0.serial < $1.serial }.map(\.publication)
    }
}
