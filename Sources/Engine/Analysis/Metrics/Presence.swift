import SquallCore
import SquallModel

/// Compares what subscribers believe of presence channels with the members of the whole application, as each changes.
///
/// Servers of one protocol with the same `key` and `app_id` are one application, whether or not they share anything.
struct Presence {
    /// A channel on one server.
    private struct Room {
        var present: Membership = Membership()
        var users: NumberMap<Void> = NumberMap()
        /// Whether the server is among the nodes being counted.
        var isSelected: Bool = false
        var viewers: Int = 0

        var isCounted: Bool { isSelected || viewers > 0 }
    }

    /// A channel on the servers that share a backplane, where a user counts once however many hold it.
    private struct SharedRoom {
        var holders: NumberMap<Int> = NumberMap()
        var countedRooms: Int = 0

        var members: Int { countedRooms > 0 ? holders.count : 0 }
    }

    /// A channel over all the servers of an application.
    private struct Channel {
        private(set) var present: Membership = Membership()
        /// How many servers hold each user.
        private var holders: NumberMap<Int> = NumberMap()
        private var viewers: Int = 0
        private var viewersByBelief: NumberMap<Int> = NumberMap()

        var wrong: Int { viewers - (viewersByBelief[present.key] ?? 0) }

        mutating func add(_ user: Int) { if holders.count(1, for: user) == 1 { present.add(key: user) } }

        mutating func remove(_ user: Int) { if holders.count(-1, for: user) == 0 { present.remove(key: user) } }

        mutating func count(_ change: Int, believing users: Membership) {
            viewersByBelief.count(change, for: users.key)
            viewers += change
        }
    }

    /// A subscriber's view of a channel.
    private struct View {
        var belief: (server: NodeID, membership: Membership)?
        /// Those who were present before it came, where it has no way to know them.
        var untold: Membership = Membership()
    }

    /// Users present, summed over the rooms that the counted nodes serve or watch.
    private(set) var members: Int = 0
    private(set) var wrongRosters: Int = 0
    private(set) var hasSeenRoster: Bool = false
    /// A server that some roster was to be compared with, and that does not say whom it holds.
    private(set) var hiddenServer: NodeID?

    private let topology: Topology
    private let hasProxies: Bool
    /// By the index of a server: the first server of its application to be seen, or nil if it is real or scripted.
    private var applications: NumberMap<NodeID?> = NumberMap()
    private var firstServers: [[Bytes?]: NodeID] = [:]
    /// By the index of a server, if any has one.
    private var backplanes: NumberMap<NodeID?>?
    /// All four by node and channel.
    private var sharedRooms: NumberMap<SharedRoom> = NumberMap()
    private var rooms: NumberMap<Room> = NumberMap()
    private var channels: NumberMap<Channel> = NumberMap()
    private var views: NumberMap<View> = NumberMap()
    /// Of each node's rooms and views.
    private var names: [NodeID: [Symbol]] = [:]

    init(_ topology: Topology) {
        self.topology = topology
        hasProxies = !topology.serversByProxy.isEmpty
        if !topology.nodes(of: .backplane).isEmpty { backplanes = NumberMap() }
    }

    var hasSeenChannel: Bool { !rooms.isEmpty }

    mutating func server(_ server: NodeID, holds present: Membership, in channel: Symbol, isSelected: Bool) {
        let (joiner, leaver) = updateRoom(channel, on: server) { room in
            let (joiner, leaver) = (present.newcomer(since: room.present), room.present.newcomer(since: present))
            if let joiner { room.users.set((), for: joiner) }
            if let leaver { room.users.remove(leaver) }
            room.present = present
            room.isSelected = isSelected
            return (joiner, leaver)
        }
        updateSharedRoom(channel, of: server) { room in
            if let joiner { room.holders.count(1, for: joiner) }
            if let leaver { room.holders.count(-1, for: leaver) }
        }
        updateChannel(channel, of: server) { channel in
            if let joiner { channel.add(joiner) }
            if let leaver { channel.remove(leaver) }
        }
    }

    mutating func server(_ server: NodeID, withholds channel: Symbol, from subscriber: NodeID) {
        // Behind a real proxy, there is no telling which subscriber that is.
        if topology.serversByProxy[subscriber] != nil { hiddenServer = subscriber }
        let present = application(of: server).flatMap { channels[Self.key($0, channel)]?.present } ?? Membership()
        updateView(channel, of: subscriber) { $0.untold = present }
    }

    mutating func subscriber(
        _ node: NodeID, believes belief: (server: NodeID, membership: Membership)?, of channel: Symbol
    ) {
        // Only a simulated proxy tells which server a subscriber has, and the others are of the same application.
        let server = hasProxies ? belief.flatMap { firstServer(behind: $0.server) } : nil
        let (old, new) = updateView(channel, of: node) { view in
            let old = view.belief
            view.belief = belief.map { (server ?? $0.server, view.untold.applying($0.membership)) }
            return (old, view.belief)
        }
        hasSeenRoster = true
        if let old, let new, old.server == new.server {
            return updateChannel(channel, of: new.server) {
                $0.count(-1, believing: old.membership)
                $0.count(1, believing: new.membership)
            }
        }
        if let old { count(-1, believing: old, of: channel) }
        if let new { count(1, believing: new, of: channel) }
    }

    private mutating func count(
        _ change: Int, believing belief: (server: NodeID, membership: Membership), of channel: Symbol
    ) {
        updateRoom(channel, on: belief.server) { $0.viewers += change }
        updateChannel(channel, of: belief.server) { $0.count(change, believing: belief.membership) }
    }

    /// The node crashed. The totals do not depend on the order of these steps.
    mutating func forget(_ node: NodeID) {
        for name in names[node] ?? [] {
            if views[Self.key(node, name)]?.belief != nil { subscriber(node, believes: nil, of: name) }
            guard let users = rooms[Self.key(node, name)]?.users.keys else { continue }
            updateRoom(name, on: node) { $0 = Room(isSelected: $0.isSelected, viewers: $0.viewers) }
            updateSharedRoom(name, of: node) { room in for user in users { room.holders.count(-1, for: user) } }
            updateChannel(name, of: node) { channel in for user in users { channel.remove(user) } }
        }
    }

    @inline(never) private mutating func firstServer(behind proxy: NodeID) -> NodeID? {
        topology.serversByProxy[proxy]?.first
    }

    private static func key(_ node: NodeID, _ channel: Symbol) -> Int { node.index << 32 | channel.key }

    private mutating func application(of server: NodeID) -> NodeID? {
        if let known = applications[server.index] { known } else { findApplication(of: server) }
    }

    @inline(never) private mutating func findApplication(of server: NodeID) -> NodeID? {
        let name = topology.application(of: server)
        let isHidden = topology.role(of: server).isScripted || topology.targets.contains(server)
        if isHidden { hiddenServer = server } else { firstServers[name] = firstServers[name] ?? server }
        applications.set(isHidden ? nil : firstServers[name], for: server.index)
        return isHidden ? nil : firstServers[name]
    }

    @inline(always) private mutating func updateView<Result>(
        _ channel: Symbol, of node: NodeID, _ change: (inout View) -> Result
    ) -> Result {
        let known = views.count
        defer { if views.count > known { names[node, default: []].append(channel) } }
        return views.update(Self.key(node, channel), default: View(), change)
    }

    @discardableResult private mutating func updateRoom<Result>(
        _ channel: Symbol, on server: NodeID, _ change: (inout Room) -> Result
    ) -> Result {
        let known = rooms.count
        let (result, before, after) = rooms.update(Self.key(server, channel), default: Room()) { room in
            let before = (count: room.isCounted ? 1 : 0, users: room.present.count)
            return (change(&room), before, (count: room.isCounted ? 1 : 0, users: room.present.count))
        }
        if !updateSharedRoom(channel, of: server, { $0.countedRooms += after.count - before.count }) {
            members += after.count * after.users - before.count * before.users
        }
        if rooms.count > known { names[server, default: []].append(channel) }
        return result
    }

    /// Returns false for a server that has no backplane.
    @discardableResult private mutating func updateSharedRoom(
        _ channel: Symbol, of server: NodeID, _ change: (inout SharedRoom) -> Void
    ) -> Bool {
        guard backplanes != nil else { return false }
        if backplanes?[server.index] == nil { backplanes?.set(topology.backplane(of: server), for: server.index) }
        guard let backplane = backplanes?[server.index] ?? nil else { return false }
        members += sharedRooms.update(Self.key(backplane, channel), default: SharedRoom()) { room in
            let before = room.members
            change(&room)
            return room.members - before
        }
        return true
    }

    @inline(always) private mutating func updateChannel(
        _ channel: Symbol, of server: NodeID, _ change: (inout Channel) -> Void
    ) {
        guard let application = application(of: server) else { return }
        wrongRosters += channels.update(Self.key(application, channel), default: Channel()) { channel in
            let before = channel.wrong
            change(&channel)
            return channel.wrong - before
        }
    }
}

extension NumberMap<Int> {
    /// Returns the key's new count, and keeps no count of zero.
    @discardableResult fileprivate mutating func count(_ change: Int, for key: Int) -> Int {
        let count = update(key, default: 0) {
            $0 += change
            return $0
        }
        if count == 0 { remove(key) }
        return count
    }
}
