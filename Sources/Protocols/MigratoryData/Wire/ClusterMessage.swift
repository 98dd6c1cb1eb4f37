import SquallCore

/// What the members of a cluster say to each other: one to each WebSocket message.
struct ClusterMessage: Layout {
    enum Kind: String, Choice {
        /// The sender lives, and has `count` members in reach, itself included.
        case beat
        /// Bids for an epoch. The sender has committed up to `stamp`.
        case claim
        /// Promises the epoch. `stamp` is how far the sender has committed, and the parcels before it hold the rest.
        case grant
        /// Turns down the claim or lead of `epoch`. `count` is the highest epoch that the sender has promised.
        case refuse
        case lead
        /// Accepts a lead. The sender has committed up to `stamp`.
        case follow
        /// Like a grant, it ends parcels: here, all that a follower lacks.
        case transfer
        case parcel
        case forward, propose
        /// The sender holds, or a majority holds, the log up to `stamp`.
        case hold, commit
        /// The sender coordinates or bids no more. `count` is the rank of the member that is to, or its own.
        case resign
        /// A snapshot, which the members of a standard cluster exchange when they meet.
        case snapshot
        case contact
    }

    /// Where members accept each other's connections.
    static var port: UInt16 { 8801 }

    var kind: Kind = .beat
    var group: Int = 0
    var epoch: Int = 0
    var stamp: Stamp = .start
    var count: Int = 0
    /// In a beat: the sender's own clock in milliseconds, and the latest such time that it has had from the receiver.
    var time: Int = 0
    var echo: Int = 0
    /// In a grant: the sender has lost nothing that it ever held.
    var isIntact: Bool = true
    var entry: Entry = Entry()
    var contact: Contact = Contact()

    var summary: MessageSummary { MessageSummary(kind, channel: entry.message.publication.subject) }

    mutating func code(_ coder: inout some Coder & ~Copyable) {
        coder.choice("type", &kind)
        if kind != .beat, kind != .contact {
            coder.number("group", &group)
            coder.number("epoch", &epoch)
        }
        switch kind {
        case .beat:
            coder.number("count", &count)
            coder.number("time", &time)
            coder.number("echo", &echo)
        case .refuse, .resign: coder.number("count", &count)
        case .claim, .follow, .transfer, .hold, .commit: coder.mark("stamp", &stamp)
        case .grant:
            coder.mark("stamp", &stamp)
            coder.flag("intact", &isIntact)
        case .parcel, .propose, .snapshot: entry.code(&coder)
        case .forward: entry.message.publication.code(&coder)
        case .contact: contact.code(&coder)
        case .lead: break
        }
    }
}

/// One place in a group's log.
struct Entry: Layout {
    enum Kind: String, Choice {
        case message
        /// A message whose content is gone. It still says that the publication was taken, and where its subject stood.
        case receipt
        /// The first of an epoch. Once it is committed, so is all that the epoch inherited.
        case opening
        /// An opening by a coordinator that cannot be sure to have inherited everything.
        case rupture
    }

    var kind: Kind = .message
    /// How long ago its sender took it in, which bounds its stay in a cache whatever the members' clocks say.
    var ageMilliseconds: Int = 0
    var message: Message = Message()

    var stamp: Stamp { message.stamp }

    mutating func code(_ coder: inout some Coder & ~Copyable) {
        coder.choice("kind", &kind)
        coder.number("age", &ageMilliseconds)
        message.code(&coder)
    }
}

/// How to reach a client while it is offline, and about what.
struct Contact: Layout {
    enum Change: String, Choice {
        /// The sender has one session more with this external token, or one fewer.
        case online, offline
        /// The token's subjects: none, one more, one fewer.
        case clear, add, remove
    }

    var change: Change = .online
    var token: Bytes = Bytes()
    var subject: Bytes = Bytes()

    mutating func code(_ coder: inout some Coder & ~Copyable) {
        coder.choice("change", &change)
        coder.text("token", &token)
        coder.rest("subject", &subject)
    }
}
