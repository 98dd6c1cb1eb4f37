import SquallCore
import SquallModel

/// Moves the nodes, and says when pairs of them meet and part.
///
/// A node wakes only at the end of a leg or the edge of a cell. It then solves its meetings with the nodes of the cells
/// that have become its neighbours, for as long as both keep to their legs. So what is scheduled always comes true.
struct Mobility: ~Copyable {
    enum MobilityEvent {
        case turn(Int32)
        case meeting(Int32, Int32)
        case parting(Int32, Int32)
    }

    private(set) var neighbours: Neighbours
    private let terrain: Terrain
    /// What is left of a trace, which stands in for all motion.
    private var trace: ArraySlice<ContactChange>?
    private var timerHeap: TimingWheel<MobilityEvent> = TimingWheel()
    /// Taken off the timer heap early, so that what it needs can be fetched meanwhile. Nothing can come before it.
    private var upcoming: (time: Instant, payload: MobilityEvent)?
    private var grid: CellGrid
    private var legs: Table<Leg>
    private var itineraries: Table<Itinerary?>
    /// Drawn from the nodes' names.
    private var identities: Table<UInt64>
    private var now: Instant = .start

    init(_ world: RadioEnvironment, nodeCount: Int) {
        terrain = Terrain(world)
        trace = world.contacts?[...]
        neighbours = Neighbours(nodeCount: nodeCount)
        // Larger cells are crossed less often, and cost little while they are nearly empty. The margin is for rounding.
        let spacing = (world.area.size.x * world.area.size.y / Double(max(nodeCount, 1))).squareRoot()
        let range = max(terrain.longestRange, 1) * 1.001
        grid = CellGrid(cellSize: max(range, min(spacing, 4 * range)), nodeCount: nodeCount)
        legs = Table(repeating: Leg(from: Fix(.zero, at: .start), to: nil), count: nodeCount)
        itineraries = Table(repeating: nil, count: nodeCount)
        identities = Table(repeating: 0, count: nodeCount)
    }

    @inline(__always) var nextDue: Instant {
        trace.map { $0.first?.time ?? .never } ?? upcoming?.time ?? timerHeap.nextDue
    }

    /// Those whose meeting or parting is next, if that is what comes next.
    var nextPair: (NodeID, NodeID)? {
        switch upcoming?.payload {
        case .meeting(let a, let b), .parting(let a, let b): (NodeID(Int(a)), NodeID(Int(b)))
        case .turn, nil: nil
        }
    }

    /// Before the run.
    mutating func add(_ node: NodeID, on itinerary: Itinerary, identity: UInt64) {
        identities[node.index] = identity
        guard trace == nil else { return }
        itineraries[node.index] = itinerary
        beginLeg(of: node.index)
    }

    /// The next of those that are due by this time.
    mutating func nextChange(by time: Instant) -> ContactChange? {
        while trace?.first?.time ?? .never <= time, let change = trace?.popFirst() {
            if neighbours.apply(change) { return change }
        }
        while let (due, happening) = upcoming.take() ?? timerHeap.pop(before: .never) {
            guard due <= time else {
                prepare(for: happening, at: due)
                break
            }
            now = due
            switch happening {
            case .turn(let node): turn(Int(node))
            case .meeting(let a, let b): if let change = change(a, b, isNear: true) { return change }
            case .parting(let a, let b): if let change = change(a, b, isNear: false) { return change }
            }
        }
        return nil
    }

    /// The same for both orders, and at all times.
    func random(of a: NodeID, _ b: NodeID) -> RandomStream {
        RandomStream(seed: identities[a.index] &+ identities[b.index])
    }

    /// A trace of contacts does not say.
    func place(of node: NodeID, at time: Instant) -> Point? { trace == nil ? legs[node.index].point(at: time) : nil }

    func isPresent(_ node: NodeID, at time: Instant) -> Bool {
        itineraries[node.index]?.presence.contains(time) ?? true
    }

    /// How much of their range lies between two nodes, walls included. A trace does not say.
    @inline(__always) func shareOfRange(between a: NodeID, _ b: NodeID, at time: Instant) -> Double? {
        guard trace == nil else { return nil }
        return terrain.shareOfRange(
            from: legs[a.index].point(at: time), to: legs[b.index].point(at: time),
            range: terrain.range(random(of: a, b)))
    }

    @inline(__always) func prefetch(_ node: NodeID) {
        legs.prefetch(node.index)
        neighbours.prefetch(node.index)
    }

    mutating func prefetchNeighbours(of node: NodeID) { neighbours.prefetchList(of: node) }

    private mutating func prepare(for happening: MobilityEvent, at time: Instant) {
        upcoming = (time, happening)
        switch happening {
        case .turn(let node):
            legs.prefetch(Int(node))
            grid.prefetch(Int(node))
            neighbours.prefetch(Int(node))
        case .meeting(let a, let b), .parting(let a, let b):
            neighbours.prefetch(Int(a))
            neighbours.prefetch(Int(b))
        }
    }

    private mutating func change(_ a: Int32, _ b: Int32, isNear: Bool) -> ContactChange? {
        let change = ContactChange(NodeID(Int(a)), NodeID(Int(b)), isNear: isNear, at: now)
        return neighbours.apply(change) ? change : nil
    }

    private mutating func turn(_ node: Int) {
        guard now < legs[node].end, let old = grid.cell(of: node) else { return beginLeg(of: node) }
        let step = grid.exit(from: old, on: legs[node]).step
        let cell = CellGrid.Cell(x: old.x + step.x, y: old.y + step.y)
        grid.move(node, to: cell)
        for side in Int32(-1)...1 {
            solve(node, in: CellGrid.Cell(x: cell.x + step.x + side * step.y, y: cell.y + step.y + side * step.x))
        }
        scheduleTurn(of: node)
    }

    private mutating func beginLeg(of node: Int) {
        guard let leg = itineraries[node]?.nextLeg() else { return }
        let cell = grid.cell(at: leg.origin)
        legs[node] = leg
        guard isPresent(NodeID(node), at: now) else { return takeAway(node) }
        grid.move(node, to: cell)
        for x in cell.x - 1...cell.x + 1 {
            for y in cell.y - 1...cell.y + 1 { solve(node, in: CellGrid.Cell(x: x, y: y)) }
        }
        // It may have jumped away from them.
        for other in neighbours[NodeID(node)] {
            guard let far = grid.cell(of: other.index) else { continue }
            if abs(far.x - cell.x) > 1 || abs(far.y - cell.y) > 1 { solve(node, other.index) }
        }
        scheduleTurn(of: node)
    }

    /// For as long as its present leg lasts.
    private mutating func takeAway(_ node: Int) {
        grid.remove(node)
        for other in neighbours[NodeID(node)] { timerHeap.insert(.parting(Int32(node), Int32(other.index)), at: now) }
        scheduleTurn(of: node)
    }

    private mutating func scheduleTurn(of node: Int) {
        let exit = grid.cell(of: node).map { grid.exit(from: $0, on: legs[node]).time } ?? .never
        let time = min(legs[node].end, max(now, exit))
        if time != .never { timerHeap.insert(.turn(Int32(node)), at: time) }
    }

    private mutating func solve(_ node: Int, in cell: CellGrid.Cell) {
        var next = grid.first(in: cell)
        while let other = next {
            if other != node { solve(node, other) }
            next = grid.next(after: other)
        }
    }

    /// The answer depends on the legs alone, so a pair that is solved twice only has the same scheduled twice.
    private mutating func solve(_ node: Int, _ other: Int) {
        let (a, b) = (min(node, other), max(node, other))
        let (start, end) = (max(legs[a].start, legs[b].start), min(legs[a].end, legs[b].end))
        // The other is about to turn, and solves it then.
        guard now < end else { return }
        let (pair, times) = (Terrain.Pair(legs[a], legs[b], from: start), 0..<(end - start).seconds)
        let (meeting, parting) = (MobilityEvent.meeting(Int32(a), Int32(b)), MobilityEvent.parting(Int32(a), Int32(b)))
        var isNear = false
        if pair.span(within: terrain.longestRange, during: times) != nil {
            terrain.forEachSpan(of: pair, range: terrain.range(random(of: NodeID(a), NodeID(b))), during: times) {
                span in
                let from = start + Interval(seconds: span.lowerBound)
                let to = span.upperBound < times.upperBound ? min(start + Interval(seconds: span.upperBound), end) : end
                guard from < to, now < to else { return }
                if from <= now { isNear = true } else { timerHeap.insert(meeting, at: from) }
                if to < end { timerHeap.insert(parting, at: to) }
            }
        }
        if isNear != neighbours.contain(NodeID(node), NodeID(other)) {
            timerHeap.insert(isNear ? meeting : parting, at: now)
        }
    }
}
