import SquallCore
import SquallReport

extension RuleTable {
    /// What the terminal shows of it.
    var lines: [String] {
        let heading = [
            "Rule" + (gradesRealPeers ? ", for the real peers" : ""), "Level", "Verdict", "Exercised", "Violations",
        ]
        let cells = rows.map { rule, tally in
            [rule.id, rule.level.rawValue, tally.verdict.rawValue]
                + [tally.exercised, tally.violations + tally.expected].map { $0 == 0 ? "" : String($0) }
        }
        let table = ([heading] + cells).aligned
        let styled = zip(rows, table.dropFirst()).map { row, line in
            row.tally.verdict == .broken
                ? Terminal.output.styled(line, row.rule.level == .must ? .bad : .caution) : line
        }
        return ["", Terminal.output.styled(table[0], .strong)] + styled + [""]
    }
}
