import SquallCore

/// The messages that a phone carries, and what it knows of who else has them.
struct Store {
    /// In order of arrival, and so of their serial numbers. Removed ones keep their places until they are the most.
    private(set) var items: [StoredMessage] = []
    private(set) var nextSerial: Int = 0
    /// By the phones' tags and the items' serial numbers. A meeting reads and writes only that peer's rows.
    private var holdings: RowTable<Holding> = RowTable()
    /// Of those that are not removed: how many there are, and the index of the first.
    private(set) var count: Int = 0
    private(set) var oldest: Int = 0
    private var rowsAtSweep: Int = 0

    // MARK: Items

    /// That of the first item from this serial number on.
    func index(from serial: Int) -> Int? {
        var index = max(place(of: serial), oldest)
        while index < items.count, items[index].isRemoved { index += 1 }
        return index < items.count ? index : nil
    }

    func index(of serial: Int) -> Int? {
        let index = place(of: serial)
        return index < items.count && items[index].serial == serial && !items[index].isRemoved ? index : nil
    }

    private func place(of serial: Int) -> Int {
        // Unless one has gone from among them, the items' numbers are consecutive.
        let guess = items.count - (nextSerial - serial)
        if guess >= 0, guess == items.count || items[guess].serial == serial { return guess }
        return items.indices.partitionPoint { items[$0].serial >= serial }
    }

    /// Returns its index.
    mutating func add(_ copy: Envelope, arrival: Instant, heedingTrack: Bool) -> Int {
        items.append(StoredMessage(serial: nextSerial, copy: copy, arrival: arrival, heedingTrack: heedingTrack))
        nextSerial += 1
        count += 1
        return items.count - 1
    }

    /// Returns its id. The indices of the others may change.
    mutating func remove(at index: Int) -> Identifier {
        let id = items[index].copy.id
        items[index].isRemoved = true
        count -= 1
        while oldest < items.count, items[oldest].isRemoved { oldest += 1 }
        if items.count > 2 * count { sweep() }
        return id
    }

    private mutating func sweep() {
        items.removeAll(where: \.isRemoved)
        oldest = 0
        guard holdings.rowCount >= 2 * rowsAtSweep else { return }
        var rows = holdings
        rows.keepRows { serials in
            index(from: serials.lowerBound).map { items[$0].serial < serials.upperBound } ?? false
        }
        holdings = rows
        rowsAtSweep = rows.rowCount
    }

    mutating func replaceCopy(at index: Int, with better: Envelope, heedingTrack: Bool) {
        items[index].replaceCopy(with: better, heedingTrack: heedingTrack, &holdings)
    }

    mutating func takeCopy(at index: Int, by forwarding: Forwarding) -> Envelope {
        items[index].takeCopy(by: forwarding)
    }

    // MARK: Who holds what

    func isHeld(itemAt index: Int, by peer: Peer.Identity) -> Bool {
        items[index].holding(of: peer.tag, holdings).isHeld(during: peer.launch)
    }

    /// The peer has sent a copy, so its own is on its disk.
    mutating func noteSender(_ peer: Peer.Identity, has hopsLeft: Int, ofItemAt index: Int) {
        items[index].know(peer.tag, has: hopsLeft, &holdings)
    }

    /// The peer's radio has the copy. Returns why the phone is done with the message, if it is.
    mutating func confirm(itemAt index: Int, hopsLeft: Int, at peer: Peer.Identity, limit: Int) -> Drop? {
        items[index].know(peer.tag, has: hopsLeft, during: peer.launch, &holdings)
        return items[index].copies == 0 ? .handedOver : items[index].hasReached(limit) ? .propagation : nil
    }

    mutating func claim(itemAt index: Int, for peer: Peer.Identity, limit: Int) -> Bool {
        items[index].claim(for: peer.tag, during: peer.launch, limit: limit, &holdings)
    }

    mutating func forgetRecipients(ofItemAt index: Int) { items[index].forgetRecipients(&holdings) }
}
