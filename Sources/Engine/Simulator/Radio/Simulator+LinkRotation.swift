import SquallCore
import SquallModel

/// How links change hands. About once in its hold time, a radio with no room picks a stranger among its neighbours. When
/// the two next hear each other, each that has no room gives up an idle link.
extension Simulator {
    /// After so many hold times a neighbour is a stranger again, so that no arrangement of links is final.
    private static var holdsRemembered: Int { 10 }
    /// A link is idle once it has gone unused for the hold time divided by this. With a whole hold time, occasional
    /// broadcasts would keep a crowd in its islands.
    private static var lullsPerHold: Int { 3 }

    mutating func watchForStrangers(of node: NodeID) {
        guard !air.hasRoom(node), !air.adapters[node.index].isWatching,
            let hold = air.adapters[node.index].settings.holdTime
        else { return }
        var random = air.mobility.random(of: node, node).named("watch").numbered(now.sinceStart.nanoseconds)
        air.adapters[node.index].isWatching = true
        wheel.insert(.strangers(node: Int32(node.index)), at: now + hold / 2 + random.interval(below: hold))
    }

    mutating func lookForStranger(around node: NodeID) {
        air.adapters[node.index].isWatching = false
        air.adapters[node.index].stranger = nil
        watchForStrangers(of: node)
        guard !air.hasRoom(node), idlestLink(of: node) != nil, let stranger = loneliestStranger(around: node) else {
            return
        }
        air.adapters[node.index].stranger = stranger
        if air.expected[RadioNetwork.key(node, stranger)] == nil { scheduleSighting(node, stranger) }
    }

    func canMakeRoom(_ node: NodeID, for other: NodeID) -> Bool {
        air.hasRoom(node)
            || (air.adapters[node.index].stranger == other || air.adapters[other.index].stranger == node)
                && idlestLink(of: node) != nil
    }

    mutating func makeRoom(_ node: NodeID) {
        guard !air.hasRoom(node), let slot = idlestLink(of: node) else { return }
        record(.note(.measured(.linksGivenUp)), on: node)
        close(slot, at: node, politely: true, tellingMachine: true)
    }

    /// Of those that it has held long enough and that are idle, the one that has gone unused the longest.
    private func idlestLink(of node: NodeID) -> Int32? {
        guard let hold = air.adapters[node.index].settings.holdTime else { return nil }
        var idlest: (slot: Int32, lastUsed: Instant)?
        for link in air.radios[node.index].links where air.links[link.slot].isInUse {
            let connection = air.connections[link.slot]
            guard now - connection.readyAt >= hold, !connection.layer.hasWork,
                now - connection.lastUsed >= hold / Self.lullsPerHold, connection.lastUsed < idlest?.lastUsed ?? .never
            else { continue }
            idlest = (link.slot, connection.lastUsed)
        }
        return idlest?.slot
    }

    /// The one with the fewest links, and any one of several.
    private mutating func loneliestStranger(around node: NodeID) -> NodeID? {
        let neighbours = air.mobility.neighbours[node]
        var random = air.mobility.random(of: node, node).named("stranger").numbered(now.sinceStart.nanoseconds)
        let offset = random.integer(below: max(neighbours.count, 1))
        var loneliest: (node: NodeID, links: Int)?
        for index in neighbours.indices {
            let other = neighbours[(index + offset) % neighbours.count]
            let links = air.radios[other.index].links.count
            guard links < loneliest?.links ?? .max, air.wantLink(node, other), isStranger(other, to: node),
                air.hasRoom(other) || idlestLink(of: other) != nil, isClear(node, other, countingDrop: false)
            else { continue }
            loneliest = (other, links)
        }
        return loneliest?.node
    }

    /// A neighbour that has been left with no link at all counts as one.
    private func isStranger(_ other: NodeID, to node: NodeID) -> Bool {
        guard air.link(between: node, other) == nil else { return false }
        guard let linked = air.lastLinked[RadioNetwork.key(node, other)], !air.radios[other.index].links.isEmpty,
            let hold = air.adapters[node.index].settings.holdTime
        else { return true }
        return (now - linked) / Self.holdsRemembered >= hold
    }
}
