import SquallCore

/// One message that a phone carries.
///
/// What is known of other phones' copies lies in the store's rows, from the moment that they matter. A phone meets few
/// of those that a track list names, so the lists are read only for a peer.
struct StoredMessage {
    private struct Forwarder {
        let tag: UInt32
        let hopsLeft: Int16
    }

    let serial: Int
    let arrival: Instant
    /// Since 1970, by its sender's clock.
    let expiry: Interval
    /// The one to send, and the hops left on that.
    private(set) var copy: Envelope
    private(set) var hopsLeft: UInt8
    var isRemoved: Bool = false
    /// How many copies it stands for, where a policy counts them.
    private(set) var copies: UInt16
    /// How many phones it was sent to, and how many of those are not known to have it.
    private var recipients: Int32 = 0
    private var unconfirmed: Int32 = 0
    /// Those whom the track lists of its earlier copies named, and a filter of their tags and those in its own list.
    private var formerForwarders: [Forwarder] = []
    private var tracked: TagFilter = TagFilter()

    init(serial: Int, copy: Envelope, arrival: Instant, heedingTrack: Bool) {
        self.serial = serial
        self.arrival = arrival
        self.copy = copy
        expiry = .milliseconds(min(copy.expiry, 1 << 43))
        hopsLeft = UInt8(copy.hopsLeft)
        copies = UInt16(copy.copies)
        guard heedingTrack else { return }
        for index in 0..<copy.trackLength { tracked.insert(copy.tag(at: index)) }
    }

    var carriedMessage: CarriedMessage {
        CarriedMessage(
            sender: MeshUser(copy.sender), receiver: copy.receiver == .nobody ? nil : MeshUser(copy.receiver),
            hops: copy.hopsTaken - 1, copies: Int(copies), arrival: arrival, size: ByteCount(copy.content.count))
    }

    /// Whether so many phones are known to have got it from this one, and no other is waiting for it.
    func hasReached(_ limit: Int) -> Bool { Int(recipients) >= limit && unconfirmed == 0 }

    mutating func replaceCopy(with better: Envelope, heedingTrack: Bool, _ rows: inout RowTable<Holding>) {
        let former = exchange(&copy, with: better)
        hopsLeft = UInt8(better.hopsLeft)
        guard heedingTrack else { return }
        keepForwarders(of: former)
        for index in 0..<better.trackLength {
            let tag = better.tag(at: index)
            tracked.insert(tag)
            guard rows.place(of: serial, for: tag) != nil else { continue }
            know(tag, has: better.hopsLeft(ofForwarderAt: index), &rows)
        }
    }

    /// A better copy mostly begins or ends its way as the former did, and those who are on both need no entry.
    private mutating func keepForwarders(of former: Envelope) {
        let (length, shortcut) = (copy.trackLength, copy.hopsLeft - former.hopsLeft)
        for index in 0..<former.trackLength {
            let (tag, fromEnd) = (former.tag(at: index), index + length - former.trackLength)
            if (0..<length).contains(fromEnd), copy.tag(at: fromEnd) == tag { continue }
            if (0..<length).contains(fromEnd + shortcut), copy.tag(at: fromEnd + shortcut) == tag { continue }
            formerForwarders.append(Forwarder(tag: tag, hopsLeft: Int16(former.hopsLeft(ofForwarderAt: index))))
        }
    }

    /// The one for a peer, with the copies that it is given.
    mutating func takeCopy(by forwarding: Forwarding) -> Envelope {
        guard case .handOver(let count) = forwarding else { return copy.standing(for: 1) }
        let given = min(count, Int(copies))
        copies -= UInt16(given)
        return copy.standing(for: given)
    }

    // MARK: Who holds it

    func holding(of tag: UInt32, _ rows: borrowing RowTable<Holding>) -> Holding {
        let known = rows.place(of: serial, for: tag).map { rows[$0] } ?? Holding()
        return known.standing == .unmet ? trackedHolding(of: tag) : known
    }

    /// With no `launch`, the copy is known to be on that phone's disk.
    mutating func know(_ tag: UInt32, has hopsLeft: Int, during launch: UInt8 = 0, _ rows: inout RowTable<Holding>) {
        update(tag, &rows) { $0.learn(hopsLeft: hopsLeft, during: launch) }
    }

    /// Counts the peer as a recipient, unless it has as good a copy or there are enough of them.
    mutating func claim(for tag: UInt32, during launch: UInt8, limit: Int, _ rows: inout RowTable<Holding>) -> Bool {
        let (hopsLeft, hasRoom) = (Int16(hopsLeft), Int(recipients) < limit)
        return update(tag, &rows) { holding in
            if !holding.isHeld(during: launch) { holding.hopsLeft = -1 }
            guard holding.hopsLeft < hopsLeft, hasRoom || holding.standing == .recipient else { return false }
            holding.standing = .recipient
            return true
        }
    }

    mutating func forgetRecipients(_ rows: inout RowTable<Holding>) {
        for tag in rows.owners(of: serial) { update(tag, &rows) { if $0.standing == .recipient { $0.hopsLeft = -1 } } }
    }

    private mutating func update<Result>(
        _ tag: UInt32, _ rows: inout RowTable<Holding>, _ change: (inout Holding) -> Result
    ) -> Result {
        let place = rows.makePlace(of: serial, for: tag)
        let before = rows[place]
        var holding = before.standing == .unmet ? trackedHolding(of: tag) : before
        let result = change(&holding)
        rows[place] = holding
        unconfirmed += (holding.isUnconfirmed ? 1 : 0) - (before.isUnconfirmed ? 1 : 0)
        if holding.standing == .recipient, before.standing != .recipient { recipients += 1 }
        return result
    }

    private func trackedHolding(of tag: UInt32) -> Holding {
        Holding(hopsLeft: tracked.mayContain(tag) ? Int16(hopsLeft(ofForwarder: tag)) : -1, standing: .met)
    }

    /// The last in each list is this phone, whose tag a peer may share.
    private func hopsLeft(ofForwarder tag: UInt32) -> Int {
        formerForwarders.reduce(copy.hopsLeft(ofForwarder: tag) ?? -1) {
            $1.tag == tag ? max($0, Int($1.hopsLeft)) : $0
        }
    }
}

/// A Bloom filter of 256 bits. Tags are checksums, so their own bits serve as hashes.
private struct TagFilter {
    private var words: InlineArray<4, UInt64> = InlineArray(repeating: 0)

    mutating func insert(_ tag: UInt32) { words[Int(tag & 3)] |= Self.bits(of: tag) }

    func mayContain(_ tag: UInt32) -> Bool { Self.bits(of: tag) & ~words[Int(tag & 3)] == 0 }

    private static func bits(of tag: UInt32) -> UInt64 { 1 &<< UInt64(tag >> 2) | 1 &<< UInt64(tag >> 8) }
}
