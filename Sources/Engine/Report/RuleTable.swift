import SquallCore
import SquallModel

/// Each rule against its verdict, over several runs. Where real peers took part, it is they who are graded.
package struct RuleTable {
    package private(set) var rows: [(rule: Rule, tally: RuleResult.Tally)] = []
    package let gradesRealPeers: Bool

    package init(_ runs: [RunReport]) {
        gradesRealPeers = runs.contains(where: \.outcome.hasRealPeers)
        for result in runs.flatMap(\.outcome.rules) {
            let index = rows.firstIndex { $0.rule.id == result.rule.id } ?? rows.count
            if index == rows.count { rows.append((result.rule, RuleResult.Tally())) }
            rows[index].tally += gradesRealPeers ? result.real : result.all
        }
        guard gradesRealPeers else { return }
        // A rule for a role that no real peer plays says nothing of them.
        let topologies = runs.map(\.plan.topology)
        let played = Set(topologies.flatMap { topology in topology.realNodes.map { topology.role(of: $0).name } })
        let others = Set(topologies.flatMap(\.groups).flatMap(\.protocol.roles).map(\.name)).subtracting(played)
        rows.removeAll { $0.tally.verdict == .idle && others.contains($0.rule.party) }
    }
}
