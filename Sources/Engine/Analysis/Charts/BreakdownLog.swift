import SquallCore
import SquallModel

/// Makes series for each of a few servers or groups, from what the meter knows of every node anyway.
struct BreakdownLog {
    private struct Part {
        let name: String
        let nodes: Range<Int>
        /// None if its CPU is not simulated.
        let cores: Int
        var connections: Int = 0
        var busyTime: BusyTime = BusyTime()

        init(_ name: String, _ nodes: Range<Int>, in topology: Topology) {
            self.name = name
            self.nodes = nodes
            cores = topology.realNodes.overlaps(nodes) ? 0 : topology.coreCount(of: NodeSet(nodes))
        }

        func reading(at time: Instant) -> Reading {
            Reading(connections: connections, utilization: busyTime.share(of: cores, from: .start, to: time) ?? 0)
        }
    }

    private struct Reading {
        let connections: Int
        /// Since the start of the run.
        let utilization: Double
    }

    /// A chart with more lines cannot be read.
    private static var limit: Int { 16 }

    /// In the order of their nodes.
    private var parts: [Part]
    private let omitted: Int
    private let isOfServers: Bool
    private var readings: Samples<[Reading]> = .ofSeries()
    /// The run's `connects` and `connected` when the parts' connections were counted. Neither covers servers.
    private var totals: [Int] = []

    /// The first of them.
    init(serversOf topology: Topology) {
        let servers = Self.entries(of: topology, areServers: true)
        parts = servers.flatMap { $0.nodes.prefix(Self.limit) }.prefix(Self.limit).map {
            Part(topology.directory.name(of: NodeID($0)), $0..<$0 + 1, in: topology)
        }
        omitted = servers.reduce(0) { $0 + $1.nodes.count } - parts.count
        isOfServers = true
    }

    /// The largest of them.
    init(groupsOf topology: Topology) {
        let groups = Self.entries(of: topology, areServers: false)
        parts = groups.sorted { $0.nodes.count > $1.nodes.count }.prefix(Self.limit)
            .sorted { $0.nodes.lowerBound < $1.nodes.lowerBound }.map { Part($0.name, $0.nodes, in: topology) }
        omitted = groups.count - parts.count
        isOfServers = false
    }

    mutating func add(busyCores change: Int, on node: NodeID, at time: Instant) {
        let index = parts.partitionPoint { $0.nodes.upperBound > node.index }
        guard index < parts.count, parts[index].nodes.contains(node.index) else { return }
        parts[index].busyTime.add(cores: change, at: time)
    }

    /// `tally` is the whole run's.
    mutating func catchUp(to time: Instant, reading meter: borrowing Meter, tally: Int) {
        countConnections(in: meter, tally: tally)
        readings.catchUp(to: time) { [parts] due in parts.map { $0.reading(at: due) } }
    }

    mutating func finish(at end: Instant, reading meter: borrowing Meter, tally: Int) -> Breakdown {
        countConnections(in: meter, tally: tally)
        readings.finish(at: end) { [parts] due in parts.map { $0.reading(at: due) } }
        let all = parts.indices.map { Breakdown.Part(parts[$0].name, columns(ofPart: $0, until: end, meter)) }
        return Breakdown(all.filter { !$0.columns.isEmpty }, omitted: omitted)
    }

    private static func entries(of topology: Topology, areServers: Bool) -> [NodeDirectory.Entry] {
        zip(topology.directory.entries, topology.groups)
            .filter { $1.role.kind != .network && ($1.role.stance == .listens) == areServers }.map(\.0)
    }

    /// A crowd is counted again only if one of it has come or gone.
    private mutating func countConnections(in meter: borrowing Meter, tally: Int) {
        let now = [
            meter.tallies[tally].counts[Metric.Counter.connects.rawValue].total,
            meter.tallies[populationOf: tally].connected,
        ]
        guard isOfServers || now != totals else { return }
        totals = now
        for index in parts.indices { parts[index].connections = meter.connections(of: parts[index].nodes) }
    }

    /// Without those that the part has nothing to do with.
    private func columns(ofPart index: Int, until end: Instant, _ meter: borrowing Meter) -> [Series.Column] {
        var columns: [Series.Column] = []
        let connected = readings.all.map { Double($0[index].connections) }
        if connected.contains(where: { $0 > 0 }) { columns.append(Series.Column(.level(.connected), connected)) }
        if parts[index].cores > 0 {
            columns.append(Series.Column(.cpuUtilization, readings.utilization(until: end) { $0[index].utilization }))
        }
        let messages = DeliverySeries(of: Scope(who: NodeSet(parts[index].nodes)), in: meter, over: readings)
        if messages.owed.contains(where: { $0 > 0 }) {
            columns.append(Series.Column(.total(.delivered), messages.delivered))
            columns.append(Series.Column(.total(.missed), messages.missed))
        }
        return columns
    }
}
