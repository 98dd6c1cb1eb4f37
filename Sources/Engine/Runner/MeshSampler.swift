import SquallAnalysis
import SquallCore
import SquallModel
import SquallSimulator

/// Draws the map of a mesh, by looking at a bounded number of its nodes a bounded number of times.
struct MeshSampler {
    private static var limits: (nodes: Int, links: Int, frames: Int) { (400, 1200, 100) }

    private let nodes: NodeSet
    private let population: Int
    private var frames: Samples<MeshMap.Frame>

    /// Nil if no node has a radio.
    init?(_ plan: Plan) {
        let topology = plan.topology
        let groups = zip(topology.directory.entries, topology.groups).filter { $1.movement != nil }.map(\.0.nodes)
        guard !groups.isEmpty else { return nil }
        population = groups.reduce(0) { $0 + $1.count }
        // Small groups come whole, and the large ones share the room that is left.
        var (chosen, room) = (IntegerRanges(), Self.limits.nodes)
        for (rank, group) in groups.sorted(by: { $0.count < $1.count }).enumerated() {
            let share = group.prefix(room / (groups.count - rank))
            chosen.insert(share)
            room -= share.count
        }
        nodes = NodeSet(chosen)
        // Where the length of the run is known, no frame is made only to be dropped.
        let mayStop =
            plan.duration == .longest || plan.steps.contains { if case .stop = $0.operation { true } else { false } }
        var interval = Interval.milliseconds(125)
        while !mayStop, interval * Self.limits.frames < plan.duration { interval = interval * 2 }
        frames = Samples(every: interval, limit: Self.limits.frames) { $1 }
    }

    var nextDue: Instant { frames.nextDue }

    mutating func look(at simulator: borrowing Simulator, _ analysis: borrowing Analysis) {
        frames.catchUp(to: simulator.now) { [nodes] in Self.frame(of: nodes, at: $0, simulator, analysis) }
    }

    mutating func finish(at end: Instant, _ simulator: borrowing Simulator, _ analysis: borrowing Analysis) -> MeshMap {
        frames.finish(at: end) { [nodes] in Self.frame(of: nodes, at: $0, simulator, analysis) }
        return MeshMap(nodes: nodes, population: population, frames: frames.all)
    }

    private static func frame(
        of nodes: NodeSet, at time: Instant, _ simulator: borrowing Simulator, _ analysis: borrowing Analysis
    ) -> MeshMap.Frame {
        var frame = MeshMap.Frame(at: time)
        for (position, node) in nodes.enumerated() {
            if let place = simulator.place(of: node) { frame.places.append(place) }
            if simulator.isRadioDown(node) { frame.down.append(position) }
            frame.delivered.append(analysis.deliveries(to: node))
            for peer in simulator.peripherals(of: node).compactMap(nodes.position) {
                if frame.links.count < limits.links {
                    frame.links.append((position, peer))
                } else {
                    frame.omittedLinks += 1
                }
            }
        }
        return frame
    }
}
