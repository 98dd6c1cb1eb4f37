import SquallCore
import SquallModel

/// Where to look when a check has failed.
extension Meter {
    /// A node that has a part in the metric being as it is at this time, or else just one of those that it covers.
    /// Nil for a figure of the network or the CPU, which no one node's messages explain.
    func lead(for metric: Metric, in tally: Int, at time: Instant) -> Verdict.Lead? {
        let scope = tallies[tally].scope
        let (nodes, end) = (scope.who ?? topology.directory.everyone, min(time, scope.window.upperBound))
        switch metric {
        case .total(.missed), .peak(.missed), .total(.delivered), .deliveryRatio:
            guard let (node, message) = messages.ledger.miss(of: scope.who, publishedIn: scope.window) else { break }
            // Its story goes on for a moment, in which the message might have come.
            var lead = Verdict.Lead(node, to: min(message.due + .seconds(1), time))
            lead.message = message
            return lead
        case .level(.connected), .level(.unrecovered), .statistic(.recovery, _), .statistic(.detection, _):
            if let node = nodes.first(where: { outages[$0].isOut }) { return Verdict.Lead(node, to: end) }
        case .total(let counter), .peak(let counter):
            if [.packets, .packetsDropped, .retransmits, .bytes].contains(counter) { return nil }
        case .longestQueue, .cpuUtilization: return nil
        default: break
        }
        guard let example = tallies[tally].examples[metric] else {
            return nodes.last.map { Verdict.Lead($0, to: end) }
        }
        var lead = Verdict.Lead(example.node, from: example.start, to: example.end)
        lead.message = example.content.flatMap { messages.ledger.publication(of: $0, due: example.start) }
        return lead
    }
}
