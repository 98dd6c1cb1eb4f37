import SquallCore
import SquallModel
import SquallSimulator

/// The faults in force. They may overlap: a node stays offline, down or frozen until the last of them is over, or
/// until a step says otherwise.
struct Faults {
    /// One fault on one node, to be released when its time is up.
    struct Hold {
        fileprivate enum Kind: Hashable {
            case offline, crash, freeze, partition, degrade
            case skew(Interval)
        }

        let node: NodeID
        fileprivate let kind: Kind
        fileprivate let id: Int
        fileprivate let step: Int
    }

    /// Whose fault it is, and whether nothing is due to end it.
    struct Term {
        let step: Int
        let isLasting: Bool
    }

    /// Stands for the holds that are never released.
    private static var lasting: Int { 0 }

    private struct Condition: Hashable {
        let node: NodeID
        let kind: Hold.Kind
    }

    private var holds: [Condition: Set<Int>] = [:]
    private var degraded: [NodeID: DegradedLink] = [:]
    /// The holds by which each node is suspended.
    private var suspensions: [NodeID: Set<Int>] = [:]
    private var issued: Int = 0

    mutating func takeOffline(_ node: NodeID, noticed: Bool, _ term: Term, _ simulator: inout Simulator) -> Hold {
        simulator.takeOffline(node, noticed: noticed, step: term.step)
        return count(.offline, as: .offline, on: node, term, &simulator)
    }

    mutating func bringOnline(_ node: NodeID, noticed: Bool, step: Int, _ simulator: inout Simulator) {
        holds[Condition(node: node, kind: .offline)] = nil
        simulator.bringOnline(node, noticed: noticed, step: step)
    }

    mutating func crash(_ node: NodeID, _ term: Term, _ simulator: inout Simulator) -> Hold {
        endFreezes(of: node)
        simulator.crash(node, step: term.step)
        return count(.crash, as: .crash, on: node, term, &simulator)
    }

    /// A node that is running dies first.
    mutating func restart(_ node: NodeID, step: Int, _ simulator: inout Simulator) {
        endFreezes(of: node)
        holds[Condition(node: node, kind: .crash)] = nil
        simulator.crash(node, step: step)
        simulator.restart(node, step: step)
    }

    mutating func freeze(_ node: NodeID, _ term: Term, _ simulator: inout Simulator) -> Hold? {
        guard !simulator.isCrashed(node) else { return nil }
        simulator.freeze(node, step: term.step)
        return count(.freeze, as: .freeze, on: node, term, &simulator)
    }

    /// A freeze, until ``reclaimSockets(after:_:)``.
    mutating func suspend(_ node: NodeID, _ term: Term, _ simulator: inout Simulator) -> Hold? {
        guard !simulator.isCrashed(node) else { return nil }
        simulator.freeze(node, as: .suspend, step: term.step)
        let hold = count(.freeze, as: .suspend, on: node, term, &simulator)
        suspensions[node, default: []].insert(hold.id)
        return hold
    }

    /// The grace of this suspension is over, though the suspension may have ended before.
    func reclaimSockets(after hold: Hold, _ simulator: inout Simulator) {
        if suspensions[hold.node]?.contains(hold.id) == true {
            simulator.reclaimSockets(of: hold.node, step: hold.step)
        }
    }

    /// A node that moves to another link leaves the faults of the old one behind.
    mutating func handOver(
        _ node: NodeID, to link: Link?, in network: NodeID?, noticed: Bool, step: Int, _ simulator: inout Simulator
    ) {
        if link != nil {
            for step in degraded.removeValue(forKey: node)?.steps ?? [] {
                simulator.record(.heal, on: node, step: step)
            }
            bringOnline(node, noticed: false, step: step, &simulator)
        }
        simulator.handOver(node, to: link ?? simulator.link(of: node), in: network, noticed: noticed, step: step)
    }

    mutating func thaw(_ node: NodeID, step: Int, _ simulator: inout Simulator) {
        endFreezes(of: node)
        simulator.thaw(node, step: step)
    }

    mutating func partition(_ node: NodeID, from far: NodeSet, oneWay: Bool, step: Int, _ simulator: inout Simulator)
        -> Hold
    {
        let hold = hold(.partition, node, step)
        simulator.partition(node, from: far, oneWay: oneWay, id: hold.id, step: step)
        return hold
    }

    mutating func degrade(
        _ node: NodeID, by change: LinkChange, _ term: Term, _ simulator: inout Simulator
    ) -> Hold {
        let (hold, link) = (hold(.degrade, node, term.step), simulator.link(of: node))
        if !term.isLasting || degraded[node] != nil {
            degraded[node, default: DegradedLink(link)].add(change, id: hold.id, step: term.step)
        }
        simulator.setLink(of: node, to: change.applied(to: link), as: .degrade, step: term.step)
        return hold
    }

    mutating func skew(_ node: NodeID, by shift: Interval, step: Int, _ simulator: inout Simulator) -> Hold {
        simulator.skew(node, by: shift, as: .skew, step: step)
        return hold(.skew(shift), node, step)
    }

    /// Returns true if that restarted the node.
    mutating func release(_ hold: Hold, _ simulator: inout Simulator) -> Bool {
        let (node, step) = (hold.node, hold.step)
        switch hold.kind {
        case .offline: if isLast(hold) { bringOnline(node, noticed: false, step: step, &simulator) }
        case .freeze:
            suspensions[node]?.remove(hold.id)
            if isLast(hold) { thaw(node, step: step, &simulator) }
        case .crash:
            guard isLast(hold) else { break }
            restart(node, step: step, &simulator)
            return true
        case .partition: simulator.endPartition(id: hold.id, of: node, step: step)
        case .skew(let shift): simulator.skew(node, by: .zero - shift, as: .heal, step: step)
        case .degrade:
            guard var link = degraded.removeValue(forKey: node) else { break }
            link.remove(id: hold.id)
            if !link.isRestored { degraded[node] = link }
            simulator.setLink(of: node, to: link.current, as: .heal, step: step)
        }
        return false
    }

    private mutating func endFreezes(of node: NodeID) {
        holds[Condition(node: node, kind: .freeze)] = nil
        suspensions[node] = nil
    }

    private mutating func hold(_ kind: Hold.Kind, _ node: NodeID, _ step: Int) -> Hold {
        issued += 1
        return Hold(node: node, kind: kind, id: issued, step: step)
    }

    /// A fault that prolongs one in force has hit the node too, though nothing changes now.
    private mutating func count(
        _ kind: Hold.Kind, as fault: FaultKind, on node: NodeID, _ term: Term, _ simulator: inout Simulator
    ) -> Hold {
        let (condition, hold) = (Condition(node: node, kind: kind), hold(kind, node, term.step))
        if holds[condition]?.contains(Self.lasting) == false { simulator.record(fault, on: node, step: term.step) }
        holds[condition, default: []].insert(term.isLasting ? Self.lasting : hold.id)
        return hold
    }

    /// Lets go of the hold, and says whether it was all that kept its condition in force.
    private mutating func isLast(_ hold: Hold) -> Bool {
        let condition = Condition(node: hold.node, kind: hold.kind)
        return holds[condition]?.remove(hold.id) != nil && holds[condition]?.isEmpty == true
    }
}
