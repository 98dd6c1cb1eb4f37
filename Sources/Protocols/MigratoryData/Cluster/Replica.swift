import SquallCore

/// One member's copy of one group's log, and its part in keeping that log.
final class Replica {
    /// A bid for an epoch. The bidder promises the epoch to itself last, so that a bid in vain disturbs nobody.
    struct Bid {
        let epoch: Int
        /// The seeds that were asked and have not answered.
        var awaited: [Int]
        var grants: Int = 0
        /// Those of them from seeds that have lost nothing.
        var intactGrants: Int = 0
        var wasRefused: Bool = false
        /// The longest log among the grants: how far it goes, and what of it was not committed.
        var best: (last: Stamp, tail: [Entry]) = (.start, [])
    }

    /// What a coordinator knows beyond the log. A class, so that changing it copies nothing.
    final class CoordinatorState {
        let epoch: Int
        /// By rank: how far each follower holds the log, from when it has been sent all that it lacked.
        var holds: [Stamp?]
        /// Of the entries that are not committed yet: the latest of each subject, and of each publisher.
        var heads: NumberMap<Position> = NumberMap()
        var numbers: NumberMap<Int> = NumberMap()

        init(epoch: Int, members: Int) {
            self.epoch = epoch
            holds = Array(repeating: nil, count: members)
        }

        var followers: some Sequence<Int> { holds.indices.lazy.filter { [holds] in holds[$0] != nil } }

        /// The latest stamp after `floor` that so many seeds hold, counting the coordinator and its own `last`.
        func latestStamp(heldBy copies: Int, ofSeeds seeds: Int, last: Stamp, after floor: Stamp) -> Stamp? {
            var latest = floor
            for rank in -1..<seeds {
                guard let stamp = rank < 0 ? last : holds[rank], stamp > latest else { continue }
                let holders = (last >= stamp ? 1 : 0) + (0..<seeds).count { holds[$0].map { $0 >= stamp } ?? false }
                if holders >= copies { latest = stamp }
            }
            return latest > floor ? latest : nil
        }
    }

    enum Role {
        /// It knows of no coordinator, and will not bid before `calm`.
        case vacant(since: Instant, calm: Instant)
        case bidding(Bid, since: Instant)
        /// From when it grants a bid or hears of a lead. `isAttached` once it has been sent all that it lacked.
        case following(rank: Int, epoch: Int, isAttached: Bool)
        case leading(CoordinatorState)
    }

    let group: Int
    var role: Role
    var archive: Archive
    /// What it holds, and does not know to be committed.
    var tail: Window<Entry> = Window()
    /// False from a restart, which loses what it held, until a coordinator has made that good.
    var isIntact: Bool
    /// The highest epoch that it has heard of.
    var highestEpoch: Int = 0
    /// Whether the publications of this member's clients are being sent to the present coordinator.
    var isForwarding: Bool = false

    init(group: Int, limits: Archive.Limits, isIntact: Bool, at now: Instant) {
        (self.group, self.isIntact) = (group, isIntact)
        role = .vacant(since: now, calm: now)
        archive = Archive(limits)
    }

    var last: Stamp { max(tail.elements.last?.stamp ?? .start, archive.committed) }

    var coordinatorState: CoordinatorState? {
        if case .leading(let coordinatorState) = role { coordinatorState } else { nil }
    }

    /// The rank of the peer that it follows.
    var leader: Int? { if case .following(let rank, _, _) = role { rank } else { nil } }

    /// The epoch in which it is in step with a coordinator, once that epoch's opening is committed.
    var currentEpoch: Int? {
        switch role {
        case .following(_, archive.committed.epoch, isAttached: true): archive.committed.epoch
        case .leading(let coordinatorState) where coordinatorState.epoch == archive.committed.epoch:
            coordinatorState.epoch
        default: nil
        }
    }

    func isAttached(to peer: Int, in epoch: Int) -> Bool {
        if case .following(peer, epoch, isAttached: true) = role { true } else { false }
    }

    func replaceTail(with entries: [Entry]) {
        tail = Window()
        for entry in entries where entry.stamp > archive.committed { tail.append(entry) }
    }
}
