import SquallCore
import SquallModel

/// Every node's access link, and what lies between them. A shared network's link is that of its gateway, a node of its own.
struct Network: ~Copyable {
    struct Interface {
        var up: LinkQueue
        var down: LinkQueue
        /// An index into `links`, which most nodes share.
        fileprivate(set) var link: Int32
        /// An index into the regions that have a distance to another, or -1.
        let region: Int32
        /// The step that took the node offline.
        var offlineBy: Int32?
    }

    var interfaces: Table<Interface>
    var partitions: Partitions = Partitions()
    /// True while no node is in a network and none has changed its address, which spares each packet those look-ups.
    private(set) var isFlat: Bool = true
    /// By member.
    private var gateways: NumberMap<NodeID> = NumberMap()
    /// By gateway: all that have ever been its members.
    private var joiners: [NodeID: IntegerRanges] = [:]
    private var links: Table<Link> = Table()
    private var traces: Table<LinkTrace> = Table()
    private var linkIndices: [Link: Int32] = [:]
    private var regions: [String: Int32] = [:]
    private var distances: [Interval] = []

    init(nodeCount: Int, distances pairs: [RegionDistance], traces: [LinkTrace]) {
        interfaces = Table(capacity: nodeCount)
        for trace in traces { self.traces.append(trace) }
        for name in pairs.flatMap({ [$0.between.0, $0.between.1] }) where regions[name] == nil {
            regions[name] = Int32(regions.count)
        }
        distances = Array(repeating: .zero, count: regions.count * regions.count)
        for pair in pairs {
            guard let a = regions[pair.between.0], let b = regions[pair.between.1] else { continue }
            distances[Int(a) * regions.count + Int(b)] = pair.latency
            distances[Int(b) * regions.count + Int(a)] = pair.latency
        }
    }

    mutating func attach(link: Int32, region: String?, random: RandomStream) {
        interfaces.append(
            Interface(
                up: LinkQueue(random: random.numbered(0)), down: LinkQueue(random: random.numbered(1)), link: link,
                region: region.flatMap { regions[$0] } ?? -1))
        setLink(of: NodeID(interfaces.count - 1), to: link)
    }

    mutating func setLink(of node: NodeID, to index: Int32) {
        interfaces[node.index].link = index
        interfaces[node.index].up.isIdeal = links[Int(index)].up.isIdeal
        interfaces[node.index].down.isIdeal = links[Int(index)].down.isIdeal
    }

    mutating func move(_ node: NodeID, into gateway: NodeID?) {
        isFlat = false
        guard let gateway else {
            _ = gateways.remove(node.index)
            return
        }
        gateways.set(gateway, for: node.index)
        joiners[gateway, default: IntegerRanges()].insert(node.index)
    }

    /// Empty for a node that is no gateway.
    func members(of gateway: NodeID) -> [NodeID] {
        guard !isFlat, let known = joiners[gateway] else { return [] }
        let gateways = gateways
        return NodeSet(known).filter { gateways[$0.index] == gateway }
    }

    /// Those of the networks that the flow leaves and enters. Within one network it crosses neither.
    func gateways(of flow: Flow) -> (outward: NodeID?, inward: NodeID?) {
        let (outward, inward) = (gateways[flow.source.node.index], gateways[flow.destination.node.index])
        return outward == inward ? (nil, nil) : (outward, inward)
    }

    mutating func index(of link: Link) -> Int32 {
        if let known = linkIndices[link] { return known }
        linkIndices[link] = Int32(links.count)
        links.append(link)
        return Int32(links.count - 1)
    }

    func link(at index: Int32) -> Link { links[Int(index)] }

    func link(of node: NodeID) -> Link { link(at: interfaces[node.index].link) }

    @inline(__always)
    mutating func carry(_ size: ByteCount, upFrom node: NodeID, at now: Instant, queued: inout ByteCount?)
        -> LinkQueue.Passage
    {
        interfaces[node.index].up.carry(
            size, as: links[Int(interfaces[node.index].link)].up, traces, at: now, queued: &queued)
    }

    @inline(__always)
    mutating func carry(_ size: ByteCount, downTo node: NodeID, at now: Instant, queued: inout ByteCount?)
        -> LinkQueue.Passage
    {
        interfaces[node.index].down.carry(
            size, as: links[Int(interfaces[node.index].link)].down, traces, at: now, queued: &queued)
    }

    @inline(__always) func distance(along flow: Flow) -> Interval {
        let (a, b) = (interfaces[flow.source.node.index].region, interfaces[flow.destination.node.index].region)
        return a < 0 || b < 0 ? .zero : distances[Int(a) * regions.count + Int(b)]
    }

    /// Whether a packet has any chance of getting through.
    func carries(_ flow: Flow) -> Bool {
        let (source, destination) = (flow.source.node, flow.destination.node)
        guard step(blocking: flow, at: source) == nil, interfaces[destination.index].offlineBy == nil,
            link(of: source).up.loss < 1, link(of: destination).down.loss < 1
        else { return false }
        guard !isFlat else { return true }
        let (outward, inward) = gateways(of: flow)
        if let outward, step(blocking: flow, through: outward) != nil || link(of: outward).up.loss >= 1 { return false }
        if let inward, step(blocking: flow, through: inward) != nil || link(of: inward).down.loss >= 1 { return false }
        return true
    }

    /// The step whose fault stops this flow at a gateway on its way. A partition of a network is one of its members.
    func step(blocking flow: Flow, through gateway: NodeID) -> Int? {
        if let step = interfaces[gateway.index].offlineBy { return Int(step) }
        guard !partitions.isEmpty else { return nil }
        let (outward, inward) = gateways(of: flow)
        for source in [flow.source.node, outward] {
            for destination in [flow.destination.node, inward] {
                guard let source, let destination, source == gateway || destination == gateway else { continue }
                if let step = partitions.step(blocking: Flow(from: Endpoint(source), to: Endpoint(destination))) {
                    return step
                }
            }
        }
        return nil
    }

    /// The step whose fault stops this flow at one of its ends.
    @inline(__always) func step(blocking flow: Flow, at node: NodeID) -> Int? {
        if let step = interfaces[node.index].offlineBy { return Int(step) }
        return partitions.isEmpty ? nil : partitions.step(blocking: flow)
    }
}

extension Link.Direction {
    fileprivate var isIdeal: Bool { latency == .zero && jitter == .zero && loss == 0 && !isLimited }
}
