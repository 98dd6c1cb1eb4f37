import SquallCore
import SquallModel

/// When each fault step was in force on any node.
struct SpanLog {
    private struct Condition: Hashable {
        let node: NodeID
        let kind: FaultKind?
    }

    /// A step's last span takes in all later ones.
    private static var limit: Int { 64 }

    /// By the index of the step.
    private(set) var spans: [[ClosedRange<Instant>]] = []
    private var kinds: [FaultKind?] = []
    private var holdCounts: [Int] = []
    /// How many times each step holds a node in a condition.
    private var holds: [Condition: [Int: Int]] = [:]

    init(_ steps: [Step]) { for step in steps { add(step) } }

    mutating func add(_ step: Step) {
        kinds.append(step.fault?.kind)
        spans.append([])
        holdCounts.append(0)
    }

    mutating func add(_ fault: FaultRecord, on node: NodeID, at time: Instant) {
        switch fault.kind {
        case .reset, .churn, .handover:
            mark(fault.step, at: time)
        case .offline, .freeze, .suspend, .partition, .degrade, .skew:
            take(fault, on: node, at: time)
        case .crash:
            release([.freeze, .suspend], on: node, at: time)
            take(fault, on: node, at: time)
        case .online: release([.offline], on: node, at: time)
        case .restart: release([.crash], on: node, at: time)
        case .thaw: release([.freeze, .suspend], on: node, at: time)
        case .heal where kinds[fault.step] == .heal: release([.partition], on: node, at: time)
        case .heal:
            // It undoes one repetition of its own step.
            let condition = Condition(node: node, kind: kinds[fault.step])
            guard holds[condition]?[fault.step] ?? 0 > 0 else { break }
            holds[condition]?[fault.step]? -= 1
            count(-1, for: fault.step, at: time)
        }
    }

    private mutating func take(_ fault: FaultRecord, on node: NodeID, at time: Instant) {
        holds[Condition(node: node, kind: fault.kind), default: [:]][fault.step, default: 0] += 1
        count(1, for: fault.step, at: time)
    }

    /// Each step has its own spans, so their order does not matter.
    private mutating func release(_ ended: [FaultKind], on node: NodeID, at time: Instant) {
        for kind in ended {
            for (step, held) in holds.removeValue(forKey: Condition(node: node, kind: kind)) ?? [:] where held > 0 {
                count(-held, for: step, at: time)
            }
        }
    }

    private mutating func count(_ change: Int, for step: Int, at time: Instant) {
        holdCounts[step] += change
        mark(step, at: time)
    }

    /// Has the step's spans take in this moment, and stay open if the step holds any node.
    private mutating func mark(_ step: Int, at time: Instant) {
        let isJoined = kinds[step] == .churn || spans[step].count == Self.limit
        let last = spans[step].last.flatMap { isJoined || $0.upperBound >= time ? spans[step].removeLast() : nil }
        spans[step].append((last?.lowerBound ?? time)...(holdCounts[step] > 0 ? .never : time))
    }
}
