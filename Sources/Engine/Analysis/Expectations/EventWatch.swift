import SquallCore
import SquallModel

/// Judges an expectation about events, with one counter for each node.
struct EventWatch {
    /// A node's first value that was not the next of the sequence.
    private struct Departure {
        let position: Int
        let value: Bytes?
        let time: Instant
    }

    let kind: EventKind
    private let expectation: Expectation
    private let claim: EventClaim
    private let nodes: NodeSet
    private let window: Range<Instant>
    /// By position in `nodes`.
    var counts: [Int]
    private var departures: [Int: Departure] = [:]
    /// The paths into JSON that no event has had so far. Nil until there is an event.
    private var unseenPaths: [FieldPath]?

    init(_ expectation: Expectation, claim: EventClaim, nodes: NodeSet) {
        kind = claim.pattern.type.kind
        self.expectation = expectation
        self.claim = claim
        self.nodes = nodes
        counts = Array(repeating: 0, count: nodes.count)
        window = expectation.period.window
    }

    mutating func add(_ event: Event, on node: NodeID, at time: Instant, _ symbols: borrowing SymbolTable) {
        guard window.contains(time), let index = nodes.position(of: node) else { return }
        guard claim.pattern.matches(event, symbols) else { return }
        defer { counts[index] += 1 }
        guard case .sequence(let path, let values) = claim.demand, departures[index] == nil else { return }
        let value = path.value(in: event, symbols)
        if counts[index] >= values.count || value != values[counts[index]] {
            departures[index] = Departure(position: counts[index], value: value, time: time)
        }
    }

    /// The event is one of its kind, its nodes and its window.
    mutating func hasSeenAllPaths(after event: Event, _ symbols: borrowing SymbolTable) -> Bool {
        let paths = unseenPaths ?? claim.pattern.conditions.map(\.path).filter { !$0.members.isEmpty }
        unseenPaths = paths.filter { $0.value(in: event, symbols) == nil }
        return unseenPaths?.isEmpty == true
    }

    /// A path that leads nowhere is most likely misspelt.
    var warning: Diagnostic? {
        unseenPaths?.first.map {
            let message = "this check covered nothing: no '\(claim.pattern.type.name)' event had '\($0.text)'"
            return Diagnostic(.warning, message, at: expectation.position)
        }
    }

    func verdict(_ topology: Topology, adapters: NodeSet) -> Verdict {
        let directory = topology.directory
        let knownByWire = topology.realNodes.subtracting(adapters)
        if let node = knownByWire.first(where: { nodes.contains($0) && !isVisible(on: $0, topology) }) {
            let seen =
                "unknown: the wire of the real peer '\(directory.name(of: node))' does not show its '\(claim.pattern.type.name)' events"
            return Verdict(expectation, seen: seen, passed: false)
        }
        let failing = counts.indices.filter { !holds(for: $0) }
        let holding = nodes.count - failing.count
        let share = Double(holding) / Double(nodes.count)
        let example = failing.first.map { "\(directory.name(of: nodes[$0])) \(story(of: $0))" }
        let summary =
            "held for \(holding) of \(nodes.count)"
            + (claim.share == nil ? "" : " (\((share * 100).text(decimals: 2))%)")
        let seen = example.map { nodes.count == 1 ? $0 : "\(summary); \($0)" } ?? summary
        var lead = failing.first.map { Verdict.Lead(nodes[$0], to: departures[$0]?.time ?? window.upperBound) }
        lead?.event = kind
        return Verdict(expectation, seen: seen, passed: claim.share?.admits(share) ?? failing.isEmpty, lead: lead)
    }

    private func isVisible(on node: NodeID, _ topology: Topology) -> Bool {
        guard !kind.describesMessage, kind != EventType.started.kind, kind != .output,
            let peer = topology.realPeer(at: node)
        else {
            return true
        }
        return peer != .target
            && topology.group(of: node).protocol.ruleChecking?.makeInterpreter?(peer).clientEvents.contains(kind)
                == true
    }

    private func holds(for index: Int) -> Bool {
        switch claim.demand {
        case .count(let bound): bound.admits(Double(counts[index]))
        case .sequence(_, let values): departures[index] == nil && counts[index] == values.count
        }
    }

    private func story(of index: Int) -> String {
        guard case .sequence(_, let values) = claim.demand else { return "saw \(counts[index])" }
        guard let departure = departures[index] else { return "saw only the first \(counts[index]) of \(values.count)" }
        let value = departure.value.map { "'\($0.text.prefix(80))'" } ?? "no such field"
        let wanted = departure.position < values.count ? "'\(values[departure.position])'" : "nothing more"
        return "saw \(value) at \(departure.time) as number \(departure.position + 1), where \(wanted) was due"
    }
}
