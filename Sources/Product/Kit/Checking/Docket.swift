import SquallCapture
import SquallCore

/// Gives a capture's violations their frames and addresses, and withdraws those that a gap may explain.
struct Docket {
    /// What a node sent on a client's connection after this time may be missing from the capture.
    struct Doubt {
        let node: NodeID
        let client: SocketAddress
        let since: Instant
    }

    private struct Sighting {
        let time: Instant
        let frame: Int
        let source: SocketAddress
        let destination: SocketAddress
    }

    private struct Entry {
        let violation: Violation
        var places: [CaptureFacts.Key: CaptureFacts.Place] = [:]
        /// Of the connections that its messages were on.
        var ends: Set<SocketAddress> = []
    }

    /// How far back the messages of a violation are given their frames.
    private static var memory: Int { 16_384 }
    /// How many violations of a rule can be withdrawn.
    private static var limit: Int { 1024 }

    private var recent: [Sighting] = []
    /// The last address at which each node was seen.
    private var addresses: [SocketAddress?]
    private var entries: [String: [Entry]] = [:]
    private var withdrawn: [String: Int] = [:]

    init(nodeCount: Int) { addresses = Array(repeating: nil, count: nodeCount) }

    /// The segment has given these records.
    mutating func see(_ segment: CapturedSegment, frame: Int, at time: Instant, giving records: [Record]) {
        if recent.count == 2 * Self.memory { recent.removeFirst(Self.memory) }
        recent.append(Sighting(time: time, frame: frame, source: segment.source, destination: segment.destination))
        for case .stream(let flow, .data) in records.lazy.map(\.body) {
            addresses[flow.source.node.index] = segment.source
            addresses[flow.destination.node.index] = segment.destination
        }
    }

    mutating func add(_ violation: Violation) {
        guard entries[violation.rule.id]?.count ?? 0 < Self.limit else { return }
        var (entry, address) = (Entry(violation: violation), addresses[violation.party.node.index])
        for message in violation.wire {
            guard let seen = last(by: message.time), seen.time == message.time else { continue }
            entry.places[.init(message.time, message.sender)] = .init(frame: seen.frame, address: "\(seen.source)")
            entry.ends.formUnion([seen.source, seen.destination])
            address = message.sender == violation.party.node ? seen.source : seen.destination
        }
        // A deadline passes between two frames.
        entry.places[.init(violation.time, violation.party.node)] = .init(
            frame: last(by: violation.time)?.frame ?? 0, address: address?.description ?? "")
        entries[violation.rule.id, default: []].append(entry)
    }

    /// A gap shows only with a later packet, by when an answer that was in it may seem overdue.
    mutating func add(_ doubt: Doubt) {
        for (rule, all) in entries {
            let kept = all.filter { entry in
                entry.violation.party.node != doubt.node || entry.violation.time <= doubt.since
                    || !entry.ends.isEmpty && !entry.ends.contains(doubt.client)
            }
            entries[rule] = kept
            withdrawn[rule, default: 0] += all.count - kept.count
        }
    }

    /// Without what was withdrawn. The places of its examples go to `facts`.
    func revised(_ result: RuleResult, _ facts: inout CaptureFacts) -> RuleResult {
        var result = result
        let (examples, count) = (
            entries[result.rule.id, default: []].prefix(RuleResult.exampleLimit), withdrawn[result.rule.id, default: 0]
        )
        guard count == 0 || count < result.all.violations else {
            return RuleResult(result.rule, notJudged: "an answer may be among the bytes that the capture lacks")
        }
        result.all.violations -= count
        result.real.violations = max(0, result.real.violations - count)
        result.examples = examples.map(\.violation)
        for example in examples { facts.places.merge(example.places) { $1 } }
        return result
    }

    private func last(by time: Instant) -> Sighting? { recent.prefix(recent.partitionPoint { $0.time > time }).last }
}
