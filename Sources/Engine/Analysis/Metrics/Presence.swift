import SquallCore

/// Compares what subscribers believe of presence channels with what their servers hold, as each changes.
struct Presence {
    /// A channel on one server.
    private struct Room {
        var present: Membership = Membership()
        /// Whether the server is among the nodes being counted.
        var isSelected: Bool = false
        var viewers: Int = 0
        var viewersByBelief: [Membership: Int] = [:]

        var members: Int { isSelected || viewers > 0 ? present.count : 0 }
        var wrong: Int { viewers - (viewersByBelief[present] ?? 0) }
    }

    /// Users present, summed over the rooms that the counted nodes serve or watch.
    private(set) var members: Int = 0
    private(set) var wrongRosters: Int = 0
    private(set) var hasSeenRoster: Bool = false
    private var rooms: [NodeID: [Symbol: Room]] = [:]
    private var beliefs: [NodeID: [Symbol: (server: NodeID, membership: Membership)]] = [:]
    /// Those who were present before a subscriber came, where it has no way to know them.
    private var untold: [NodeID: [Symbol: Membership]] = [:]

    mutating func server(_ server: NodeID, holds present: Membership, in channel: Symbol, isSelected: Bool) {
        update(channel, on: server) { ($0.present, $0.isSelected) = (present, isSelected) }
    }

    mutating func server(_ server: NodeID, withholds channel: Symbol, from subscriber: NodeID) {
        untold[subscriber, default: [:]][channel] = rooms[server]?[channel]?.present
    }

    mutating func subscriber(
        _ node: NodeID, believes belief: (server: NodeID, membership: Membership)?, of channel: Symbol
    ) {
        let belief = belief.map {
            (server: $0.server, membership: untold[node]?[channel]?.applying($0.membership) ?? $0.membership)
        }
        if let old = beliefs[node]?[channel] { count(-1, believing: old.membership, of: channel, on: old.server) }
        if let belief { count(1, believing: belief.membership, of: channel, on: belief.server) }
        beliefs[node, default: [:]][channel] = belief
        hasSeenRoster = true
    }

    /// The node crashed. The totals do not depend on the order of these steps.
    mutating func forget(_ node: NodeID) {
        for channel in Array((beliefs[node] ?? [:]).keys) { subscriber(node, believes: nil, of: channel) }
        for channel in Array((rooms[node] ?? [:]).keys) { update(channel, on: node) { $0.present = Membership() } }
    }

    private mutating func count(_ change: Int, believing membership: Membership, of channel: Symbol, on server: NodeID)
    {
        update(channel, on: server) { room in
            let count = (room.viewersByBelief[membership] ?? 0) + change
            room.viewersByBelief[membership] = count == 0 ? nil : count
            room.viewers += change
        }
    }

    private mutating func update(_ channel: Symbol, on server: NodeID, _ change: (inout Room) -> Void) {
        func difference(_ room: inout Room) -> (members: Int, wrong: Int) {
            let before = (members: room.members, wrong: room.wrong)
            change(&room)
            return (room.members - before.members, room.wrong - before.wrong)
        }
        let difference = difference(&rooms[server, default: [:]][channel, default: Room()])
        members += difference.members
        wrongRosters += difference.wrong
    }
}
