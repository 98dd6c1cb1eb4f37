import SquallCore

/// Which nodes cannot reach which. Each cut belongs to the node that was partitioned, so a packet looks at two nodes only.
///
/// A cut from a few nodes is filed under each of them, and equal cuts share a barrier. So it costs a packet nothing that
/// a node is under thousands.
struct Partitions {
    private struct Cut {
        let step: Int
        let far: NodeSet
        let places: [Place]
        /// How many of its barriers no healing has taken away.
        var barriers: Int
    }

    /// Where the barriers lie between a node and one other, or else those between it and many.
    private struct Place: Hashable {
        let node: NodeID
        let other: NodeID?

        var key: Int { node.index << 32 | (other.map { $0.index + 1 } ?? 0) }
    }

    private struct Barrier {
        /// Whom the node cannot reach.
        var far: NodeSet
        /// Whether those can still reach the node.
        let isOneWay: Bool
        /// Those of its cuts, which rise. The first is in force, and later ones may have ended.
        var ids: Fifo<Int> = Fifo()
    }

    private static var mostFiledSingly: Int { 8 }

    /// By their ids.
    private var cuts: NumberMap<Cut> = NumberMap()
    /// By the keys of their places.
    private var barriers: NumberMap<[Barrier]> = NumberMap()
    /// The places that have barriers, by each node that they name. Those of many nodes are under nil.
    private var places: [NodeID?: Set<Place>] = [:]

    var isEmpty: Bool { cuts.isEmpty }

    /// The step whose partition drops this flow.
    @inline(never) func step(blocking flow: Flow) -> Int? {
        let (source, target) = (flow.source.node, flow.destination.node)
        let id =
            oldestCut(of: source, from: target, isInward: false) ?? oldestCut(of: target, from: source, isInward: true)
        return id.flatMap { cuts[$0]?.step }
    }

    /// Each `id` must be higher than the last.
    mutating func cut(_ node: NodeID, from far: NodeSet, oneWay: Bool, id: Int, step: Int) {
        let others: [NodeID?] = far.count <= Self.mostFiledSingly ? Array(far) : [nil]
        let own = others.map { Place(node: node, other: $0) }
        cuts.set(Cut(step: step, far: far, places: own, barriers: own.count), for: id)
        for place in own {
            let far = far.count == 1 ? far : place.other.map(NodeSet.init) ?? far
            change(place) { barriers in
                let equal = barriers.indices.suffix(8).last {
                    barriers[$0].isOneWay == oneWay && barriers[$0].far == far
                }
                if equal == nil { barriers.append(Barrier(far: far, isOneWay: oneWay)) }
                barriers[equal ?? barriers.count - 1].ids.append(id)
            }
        }
    }

    /// Returns its far side, or nil if nothing was left of that partition.
    mutating func end(id: Int) -> NodeSet? {
        guard let cut = cuts.remove(id) else { return nil }
        for place in cut.places {
            change(place) { [cuts] barriers in
                for index in barriers.indices {
                    while let first = barriers[index].ids.first, cuts[first] == nil {
                        _ = barriers[index].ids.removeFirst()
                    }
                }
            }
        }
        return cut.far
    }

    /// Joins every pair across the two sets, and returns the nodes whose cuts that changed.
    mutating func join(_ near: NodeSet, to far: NodeSet) -> [NodeID] {
        // The nodes of one partition share their far side, so what is left of it is worked out once.
        var known: [(side: NodeSet, reached: NodeSet, rest: NodeSet)] = []
        func rest(of side: NodeSet, without reached: NodeSet) -> NodeSet {
            if let entry = known.suffix(8).last(where: { $0.side == side && $0.reached == reached }) {
                return entry.rest
            }
            known.append((side, reached, side.subtracting(reached)))
            return known[known.count - 1].rest
        }
        var changed: [NodeID] = []
        var gone: [Int] = []
        for place in places(around: near.count < far.count ? near : far) {
            for (own, other) in [(near, far), (far, near)] where own.contains(place.node) {
                change(place) { barriers in
                    for index in barriers.indices {
                        let left = rest(of: barriers[index].far, without: other)
                        if left.count < barriers[index].far.count { changed.append(place.node) }
                        barriers[index].far = left
                        while left.isEmpty, let id = barriers[index].ids.popFirst() { gone.append(id) }
                    }
                }
            }
        }
        for id in gone {
            cuts.update(id) { $0.barriers -= 1 }
            if cuts[id]?.barriers == 0 { cuts.remove(id) }
        }
        return changed.distinct
    }

    private func oldestCut(of node: NodeID, from other: NodeID, isInward: Bool) -> Int? {
        func oldest(at place: Place) -> Int {
            guard let barriers = barriers[place.key] else { return .max }
            return barriers.reduce(.max) { oldest, barrier in
                isInward && barrier.isOneWay || !barrier.far.contains(other)
                    ? oldest : min(oldest, barrier.ids.first ?? .max)
            }
        }
        let id = min(oldest(at: Place(node: node, other: other)), oldest(at: Place(node: node, other: nil)))
        return id == .max ? nil : id
    }

    /// In the order of their nodes. They include all that may have one of these nodes on either side.
    private func places(around nodes: NodeSet) -> [Place] {
        let names = nodes.count < places.count ? Array(nodes) + [nil] : Array(places.keys)
        return Set(names.compactMap { places[$0] }.joined()).sorted { $0.key < $1.key }
    }

    /// A barrier that is left with no cut goes.
    private mutating func change(_ place: Place, _ edit: (inout [Barrier]) -> Void) {
        var list = barriers.remove(place.key) ?? []
        let wasUsed = !list.isEmpty
        edit(&list)
        list.removeAll { $0.ids.isEmpty }
        if !list.isEmpty { barriers.set(list, for: place.key) }
        guard wasUsed == list.isEmpty else { return }
        for name in place.other == nil ? [nil] : [place.node, place.other] {
            if wasUsed { places[name]?.remove(place) } else { places[name, default: []].insert(place) }
            if places[name]?.isEmpty == true { places[name] = nil }
        }
    }
}
