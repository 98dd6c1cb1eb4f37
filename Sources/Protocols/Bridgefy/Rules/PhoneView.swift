import SquallCore

/// What is known of one phone. All that a passing link touches comes first.
struct PhoneView {
    var links: [RadioLink] = []
    /// Since when an idle link has been waiting for its application's message.
    var owesSince: Instant = .never
    var copies: CopyLog = CopyLog()
    /// By the checker's numbers for them.
    var heldMessages: RowTable<HeldMessage?> = RowTable()
    var isSkewed: Bool = false
    /// False for one with a `cpu`, whose packets leave some time after it has decided on them.
    var isPrompt: Bool = true
    var profile: Profile = .standard
    /// Looked up once it has a message.
    var limits: Limits?
    var floods: Bool = true
    /// The highest that it has had, since a stored copy keeps its list through a change of profile.
    var trackLimit: Int = 0
    var user: Identifier = .nobody
    var secured: Set<Identifier> = []
    var lastCommand: Instant = .never
    /// Whether a crash may have cut off the news that its session was destroyed.
    var mayHaveForgotten: Bool = false

    func held(_ message: Int) -> HeldMessage? { heldMessages.place(of: message).flatMap { heldMessages[$0] } }

    mutating func hold(_ message: Int, hopsLeft: Int, at now: Instant) {
        let place = heldMessages.makePlace(of: message)
        guard heldMessages[place].map({ Int($0.hopsLeft) < hopsLeft }) ?? true else { return }
        var held = heldMessages[place] ?? HeldMessage(since: now)
        held.hopsLeft = UInt8(hopsLeft)
        heldMessages[place] = held
    }

    /// Returns whether it had been delivered before.
    mutating func deliver(_ message: Int) -> Bool {
        guard let place = heldMessages.place(of: message), let held = heldMessages[place] else { return false }
        heldMessages[place]?.isDelivered = true
        return held.isDelivered
    }

    /// Nil for a message that it was not seen to get.
    mutating func log(_ message: Int, hopsLeft: Int, to peer: NodeID, linkStart: Int, limit: Int)
        -> (since: Instant, hopsLeft: Int, earlier: Int?, isExcess: Bool)?
    {
        guard case let place = heldMessages.makePlace(of: message), var held = heldMessages[place] else { return nil }
        let (earlier, isExcess) = copies.add(
            to: &held.sent, peer: peer, hopsLeft: hopsLeft, linkStart: linkStart, limit: limit)
        heldMessages[place] = held
        return (held.since, Int(held.hopsLeft), earlier, isExcess)
    }
}

/// What is known of one end of a link.
struct LinkView {
    /// How long the phone's log of copies was when it came up.
    let start: Int32
    var unconfirmed: Int32 = 0
    /// From the peer's hello on.
    var tag: UInt32?

    static func key(of link: RadioLink, at node: NodeID) -> Int {
        Int(link.serial) << 1 | (node.index < link.peer.index ? 0 : 1)
    }
}

/// One message, at one phone.
struct HeldMessage {
    let since: Instant
    var sent: CopyLog.Chain = CopyLog.Chain()
    var hopsLeft: UInt8 = 0
    var isDelivered: Bool = false
}

extension HeldMessage?: RowCell {
    static var rowLength: Int { 4 }

    init() { self = nil }
}
