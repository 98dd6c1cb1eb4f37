import SquallCore
import SquallModel

/// Makes series for each of a few servers or groups, from what the meter knows of every node anyway.
struct BreakdownLog {
    private struct Part {
        let name: String
        let nodes: Range<Int>
    }

    /// A chart with more lines cannot be read.
    private static var limit: Int { 16 }

    private let parts: [Part]
    private let omitted: Int
    /// The connections of each part.
    private var readings: Samples<[Int]> = .ofSeries()
    private var connections: [Int] = []
    /// The run's `connects` and `connected` when those were counted. Neither covers servers.
    private var totals: [Int] = []
    private let isOfServers: Bool

    /// The first of them.
    init(serversOf topology: Topology) {
        let servers = Self.entries(of: topology, areServers: true)
        parts = servers.flatMap { $0.nodes.prefix(Self.limit) }.prefix(Self.limit).map {
            Part(name: topology.directory.name(of: NodeID($0)), nodes: $0..<$0 + 1)
        }
        omitted = servers.reduce(0) { $0 + $1.nodes.count } - parts.count
        isOfServers = true
    }

    /// The largest of them, in the scenario's order.
    init(groupsOf topology: Topology) {
        let groups = Self.entries(of: topology, areServers: false)
        parts = groups.sorted { $0.nodes.count > $1.nodes.count }.prefix(Self.limit)
            .map { Part(name: $0.name, nodes: $0.nodes) }.sorted { $0.nodes.lowerBound < $1.nodes.lowerBound }
        omitted = groups.count - parts.count
        isOfServers = false
    }

    /// `tally` is the whole run's.
    mutating func catchUp(to time: Instant, reading meter: borrowing Meter, tally: Int) {
        countConnections(in: meter, tally: tally)
        readings.catchUp(to: time) { [connections] _ in connections }
    }

    mutating func finish(at end: Instant, reading meter: borrowing Meter, tally: Int) -> Breakdown {
        countConnections(in: meter, tally: tally)
        readings.finish(at: end) { [connections] _ in connections }
        let all = parts.indices.map { Breakdown.Part(parts[$0].name, columns(ofPart: $0, meter)) }
        return Breakdown(all.filter { !$0.columns.isEmpty }, omitted: omitted)
    }

    private static func entries(of topology: Topology, areServers: Bool) -> [NodeDirectory.Entry] {
        zip(topology.directory.entries, topology.groups).filter { ($1.role.stance == .listens) == areServers }.map(\.0)
    }

    /// A crowd is counted again only if one of it has come or gone.
    private mutating func countConnections(in meter: borrowing Meter, tally: Int) {
        let now = [meter.tallies[tally].counts[Metric.Counter.connects.rawValue].total, meter.tallies[tally].connected]
        guard isOfServers || now != totals else { return }
        totals = now
        connections = parts.map { meter.connections(of: $0.nodes) }
    }

    /// Without those that the part has nothing to do with.
    private func columns(ofPart index: Int, _ meter: borrowing Meter) -> [Series.Column] {
        var columns: [Series.Column] = []
        let connected = readings.all.map { Double($0[index]) }
        if connected.contains(where: { $0 > 0 }) { columns.append(Series.Column(.level(.connected), connected)) }
        let messages = DeliverySeries(of: Scope(who: NodeSet(parts[index].nodes)), in: meter, over: readings)
        if messages.owed.contains(where: { $0 > 0 }) {
            columns.append(Series.Column(.total(.delivered), messages.delivered))
            columns.append(Series.Column(.total(.missed), messages.missed))
        }
        return columns
    }
}
