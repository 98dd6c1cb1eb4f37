import SquallCore
import SquallModel

/// Gives a capture's violations their frames and addresses, and withdraws those that a gap may explain.
struct ViolationIndex {
    /// What a node sent on a client's connection after this time may be missing from the capture.
    struct Doubt {
        let node: NodeID
        let client: SocketAddress
        let since: Instant
    }

    /// A frame with bytes that the checker was shown.
    struct SeenFrame {
        /// When the checker was shown them, which is late if their connection was not yet known to be the protocol's.
        let time: Instant
        let captured: Instant
        let frame: Int
        let flow: Flow
        let source: SocketAddress
        let destination: SocketAddress
    }

    private struct Entry {
        var violation: Violation
        var places: [CaptureFacts.Key: CaptureFacts.Place] = [:]
        /// Of the connections that its messages were on.
        var ends: Set<SocketAddress> = []
    }

    /// How far back the messages of a violation are given their frames.
    private static var memory: Int { 16_384 }
    /// How many violations of a rule can be withdrawn.
    private static var limit: Int { 1024 }

    private var recent: [SeenFrame] = []
    /// The last address at which each node was seen.
    private var addresses: [SocketAddress?]
    private var entries: [String: [Entry]] = [:]
    private var withdrawn: [String: Int] = [:]

    init(nodeCount: Int) { addresses = Array(repeating: nil, count: nodeCount) }

    mutating func add(_ sighting: SeenFrame) {
        if recent.count == 2 * Self.memory { recent.removeFirst(Self.memory) }
        recent.append(sighting)
        addresses[sighting.flow.source.node.index] = sighting.source
        addresses[sighting.flow.destination.node.index] = sighting.destination
    }

    /// `frame` is the last that was read by the violation's time.
    mutating func add(_ violation: Violation, frame: Int) {
        guard entries[violation.rule.id]?.count ?? 0 < Self.limit else { return }
        var entry = Entry(violation: violation)
        var address = addresses[violation.party.node.index]
        var (time, frame) = (violation.time, frame)
        let wire = violation.wire.map { message in
            guard let seen = sighting(at: message.time) else { return message }
            entry.places[.init(seen.captured, message.sender)] = .init(frame: seen.frame, address: "\(seen.source)")
            entry.ends.formUnion([seen.source, seen.destination])
            address = message.sender == violation.party.node ? seen.source : seen.destination
            if message.time == violation.time { (time, frame) = (seen.captured, seen.frame) }
            return WireMessage(
                message.kind, code: Int(message.code), message.content, from: message.sender, at: seen.captured)
        }
        entry.places[.init(time, violation.party.node)] = .init(frame: frame, address: address?.description ?? "")
        entry.violation = Violation(
            rule: violation.rule, party: violation.party, time: time, message: violation.message, wire: wire)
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

    private func sighting(at time: Instant) -> SeenFrame? {
        recent.prefix(recent.partitionPoint { $0.time > time }).last.flatMap { $0.time == time ? $0 : nil }
    }
}
