import SquallCore

/// One of a phone's links.
struct Peer: LinkState {
    /// What the store knows a phone by.
    struct Identity {
        var tag: UInt32 = 0
        /// Which launch of its process this is.
        var launch: UInt8 = 0
    }

    let link: RadioLink
    /// This and the user are known from its hello on.
    var identity: Identity = Identity()
    var isOfferedKey: Bool = false
    var user: Identifier?
    /// The serial number from which stored messages have yet to be offered, and those to offer before them.
    var cursor: Int = 0
    var urgent: Fifo<Int> = Fifo()
    var transfers: Transfers = Transfers()
    /// The p2p messages that it has not answered.
    var awaited: Fifo<(id: Identifier, ticket: Ticket)> = Fifo()
    var exchange: Exchange = Exchange()

    /// Whether flooding has anything to consider for it now.
    func isBehind(_ nextSerial: Int) -> Bool { transfers.hasRoom && (cursor < nextSerial || !urgent.isEmpty) }

    /// Sends it stored messages until its window is full.
    mutating func flood(from store: inout Store, _ terms: CarryingTerms, _ context: inout Context) {
        let before = transfers.count
        while transfers.hasRoom, let index = nextItem(in: &store) {
            guard claim(itemAt: index, in: &store, terms, at: context.now) else { continue }
            context.transmit(store.items[index].copy, on: link)
        }
        if transfers.count > before { context.note(.measured(.transmissions, Double(transfers.count - before))) }
    }

    /// Counts a copy as on its way, unless a limit forbids that or the peer has as good a one.
    mutating func claim(itemAt index: Int, in store: inout Store, _ terms: CarryingTerms, at now: Instant) -> Bool {
        let copy = Transfers.Copy(serial: store.items[index].serial, hopsLeft: Int(store.items[index].hopsLeft))
        guard !transfers.covers(copy), terms.end(of: store.items[index]).time > now,
            store.claim(itemAt: index, for: identity, limit: terms.propagation)
        else { return false }
        transfers.add(copy)
        return true
    }

    private mutating func nextItem(in store: inout Store) -> Int? {
        while !urgent.isEmpty { if let index = store.index(of: urgent.removeFirst()) { return index } }
        guard cursor < store.nextSerial else { return nil }
        let index = store.index(from: cursor)
        cursor = index.map { store.items[$0].serial + 1 } ?? store.nextSerial
        return index
    }
}

/// The packets on one link that the radio has not confirmed.
struct Transfers {
    /// A copy of a stored message.
    struct Copy {
        let serial: Int
        let hopsLeft: Int
    }

    /// Stored messages wait in the store, where limits still apply to them, beyond this many packets.
    static var window: Int { 8 }

    private(set) var count: Int = 0
    /// No stored message with a higher serial number has been among them.
    private var highestSerial: Int32 = -1
    /// A ring of the oldest so many, which any stored message is among. Other packets have no serial number, which is -1.
    private var first: UInt8 = 0
    private var serials: InlineArray<8, Int32> = InlineArray(repeating: -1)
    private var hopsLeft: InlineArray<8, UInt8> = InlineArray(repeating: 0)

    var hasRoom: Bool { count < Self.window }
    var copyCount: Int { serials.indices.count { serials[$0] >= 0 } }

    /// Whether one that is at least as good is among them.
    func covers(_ copy: Copy) -> Bool {
        guard copy.serial <= Int(highestSerial) else { return false }
        for index in serials.indices where Int(serials[index]) == copy.serial {
            if Int(hopsLeft[index]) >= copy.hopsLeft { return true }
        }
        return false
    }

    mutating func addOther() { count += 1 }

    mutating func add(_ copy: Copy) {
        precondition(hasRoom)
        let place = (Int(first) + count) & (Self.window - 1)
        serials[place] = Int32(copy.serial)
        hopsLeft[place] = UInt8(copy.hopsLeft)
        highestSerial = max(highestSerial, serials[place])
        count += 1
    }

    /// Nil if that was not a stored message.
    mutating func removeFirst() -> Copy? {
        let copy = Copy(serial: Int(serials[Int(first)]), hopsLeft: Int(hopsLeft[Int(first)]))
        serials[Int(first)] = -1
        first = (first + 1) % UInt8(Self.window)
        count -= 1
        return copy.serial < 0 ? nil : copy
    }
}

extension [Peer] {
    /// Of two links to one user, it gives the later.
    func index(of user: Identifier) -> Int? { indices.last { self[$0].user == user } }
}

extension Context {
    /// Its sender counts it.
    mutating func transmit(_ envelope: consuming Envelope, on link: RadioLink) {
        let packet = envelope.packet
        willTransmit(MeshPacket.message(Envelope(wellFormed: packet)).summary)
        transmit(uncounted: packet, on: link)
    }
}
