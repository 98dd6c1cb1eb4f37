import SquallCore
import SquallModel

/// Which figures the run cannot know, and which could not have shown anything.
extension Meter {
    /// Nil if the metric is known.
    func whyUnknown(_ metric: Metric, in tally: Int) -> String? {
        let scope = tallies[tally].scope
        /// A real peer that `who` names, or else one that matters by what it has done.
        func culprit(among peers: NodeSet, matters: (NodeID) -> Bool) -> String? {
            peers.first { scope.who?.contains($0) ?? matters($0) }.map(topology.directory.name)
        }
        switch metric {
        case .level(.members), .level(.wrongRosters):
            let presence = tallies[populationOf: tally].presence
            let server = presence?.hiddenServer.map(topology.directory.name)
            if let server = server ?? culprit(among: topology.targets, matters: { nodes[$0.index].isServer }) {
                return "Squall cannot see the member list of '\(server)', which it does not simulate"
            }
            // Without `who`, `members` is what the servers hold.
            let hasRosters = metric == .level(.wrongRosters) && presence?.hasSeenChannel == true
            return culprit(among: topology.callers) { hasRosters && nodes[$0.index].hasDialled }.map {
                "Squall cannot see the rosters of the real client '\($0)'; name simulated nodes in 'who'"
            }
        case .level(.unrecovered), .statistic(.recovery, _), .statistic(.detection, _):
            let unfollowed = topology.callers.filter { !outages[$0].wasEverWanted }
            return unfollowed.first { scope.includes($0) && (scope.who != nil || nodes[$0.index].hasDialled) }.map {
                let name = topology.directory.name(of: $0)
                return topology.realPeer(at: $0) == .anyCaller
                    ? "Squall cannot follow the real clients of '\(name)' from one connection to the next; give it 'count: 1'"
                    : "the real client '\(name)' has not been seen to ask for a session"
            }
        case .total(.overflows), .peak(.overflows), .own(.sendBuffer):
            return culprit(among: topology.realNodes) { topology.targets.contains($0) }.map {
                "Squall cannot see the queues of the real peer '\($0)'; name simulated nodes in 'who'"
            }
        case .total(.delivered)
        where tallies[tally].unmatched > 0 && !topology.targets.isEmpty && accounts(in: tally).missed > 0:
            return
                "messages are missed, and others came that match no publish, so the real server may have changed them"
        case .total(.missed), .total(.delivered), .deliveryRatio:
            // Which of the equal messages were missed matters only to a window.
            return scope.window == Scope().window ? nil : whyUnknown(.total(.reordered), in: tally)
        case .statistic(.latency, _), .total(.reordered), .peak(.reordered), .peak(.missed):
            return messages.ledger.receiverOfGuesses(among: scope.who).map {
                "'\(topology.directory.name(of: $0))' lacks some of several messages with equal data, and Squall cannot "
                    + "tell which; put $n in the data, or use 'size'"
            }
        case .cpuUtilization: return whyUtilizationIsUnknown(of: scope.who)
        default: return nil
        }
    }

    /// Without `who`, it is that of the nodes that have a `cpu`.
    private func whyUtilizationIsUnknown(of who: NodeSet?) -> String? {
        let (modelled, name) = (topology.nodesWithCPU, topology.directory.name)
        if let real = (who ?? modelled).intersection(topology.realNodes).first {
            return "Squall cannot see the CPU of the real peer '\(name(real))'; name simulated nodes in 'who'"
        }
        if let free = who?.subtracting(modelled).first {
            return "'\(name(free))' has no 'cpu', so its work is free; give it one, or leave it out of 'who'"
        }
        return who == nil && modelled.isEmpty ? "no node has a 'cpu', so all work is free; give the server one" : nil
    }

    /// Why the metric could not have shown anything, if that is so.
    func whyEmpty(_ metric: Metric, in tally: Int) -> String? {
        let scope = tallies[tally].scope
        // A network's packets count for their senders.
        guard scope.who?.intersection(networks).isEmpty != false else { return nil }
        func isZero(_ counters: Metric.Counter...) -> Bool {
            counters.allSatisfy { tallies[tally].counts[$0.rawValue].total == 0 }
        }
        func isNobody(_ condition: (NodeID) -> Bool) -> Bool {
            !(scope.who ?? topology.directory.everyone).contains(where: condition)
        }
        let isSilent = isZero(.packets, .packetsDropped, .calls, .published) && tallies[tally].sums.isEmpty
        switch metric {
        case .total(let counter), .peak(let counter):
            switch counter {
            case .missed: return whyEmpty(.deliveryRatio, in: tally)
            case .delivered: return isZero(.delivered) && !messages.ledger.hasPublishes ? "nothing was published" : nil
            case .duplicated, .reordered: return isZero(.delivered, counter) ? "no message was delivered" : nil
            case .published: return isZero(.published) ? "nothing was published" : nil
            case .publishedAcked, .publishedFailed:
                if isZero(.published) { return "nothing was published" }
                return isZero(.publishedAcked, .publishedFailed) ? "no sender learnt the fate of a publish" : nil
            case .calls, .callsOK, .callsFailed: return isZero(.calls) ? "no call was made" : nil
            case .connects, .connectAttempts: return isZero(counter) ? whyEmpty(.level(.connected), in: tally) : nil
            case .packets, .bytes, .retransmits: return isZero(.packets) ? "no packet was sent" : nil
            case .packetsDropped, .overflows: return isSilent && isZero(counter) ? "nothing was sent" : nil
            }
        case .deliveryRatio: return isAnyOwed(in: tally, stillOpen: false) ? nil : "no message was owed"
        case .longestQueue: return isZero(.packets) ? "no packet was sent" : nil
        case .level(.connected):
            // A proxy may have had clients to give to a server, and chosen another.
            let isChoice = !topology.serversByProxy.isEmpty && nodes.indices.contains { nodes[$0].hasDialled }
            let isIdle = isNobody { node in
                nodes[node.index].hasDialled || nodes[node.index].isServer
                    || isChoice && topology.serversByProxy.values.contains { $0.contains(node) }
            }
            return isIdle && isZero(.connects) && tallies[populationOf: tally].connected == 0
                ? "no client tried to connect" : nil
        case .level(.unrecovered): return isNobody { outages[$0].wasEverWanted } ? "no client asked for service" : nil
        case .level(.members):
            return tallies[populationOf: tally].presence?.hasSeenChannel == true
                ? nil : "nobody joined a presence channel"
        case .level(.wrongRosters):
            return tallies[populationOf: tally].presence?.hasSeenRoster == true ? nil : "nobody had a roster"
        case .own(let measure) where measure.fold == .perDelivery:
            return isZero(.delivered) ? "no message was delivered" : nil
        case .own(let measure) where measure.fold != .level:
            let isIdle =
                tallies[tally].sums[measure.gauge.key] == nil && tallies[tally].sums[Gauge.transmissions.key] == nil
            return isIdle && isZero(.packets, .delivered) ? "nothing was sent" : nil
        case .cpuUtilization: return tallies.busyTime(in: tally).isZero && isSilent ? "nothing was sent" : nil
        case .own, .statistic: return nil
        }
    }
}
