import SquallCore
import SquallReport

/// What the terminal says of a sweep: a table of means, one of percentiles for each distribution, and the verdicts.
struct SweepSummary {
    private static var failureLimit: Int { 10 }

    private let sweep: Sweep

    init(_ sweep: Sweep) { self.sweep = sweep }

    private var terminal: Terminal { .output }

    var lines: [String] {
        let verdict = terminal.verdict(passed: sweep.passed)
        return ["\(verdict)  \(terminal.styled(sweep.name.printable, .strong))  (\(sweep.file.printable))"]
            + sweep.tables.flatMap { [""] + terminal.lines($0) } + [""] + limits + failures + repetition
    }

    private var limits: [String] {
        sweep.limits.map {
            ($0.coordinates.isEmpty ? "" : $0.coordinates.label + ": ").printable + $0.account.printable
        }
    }

    private var failures: [String] {
        let failed = sweep.verdicts.filter { !$0.failures.isEmpty }
        let lines = failed.prefix(Self.failureLimit).map {
            terminal.styled("failed:", .bad) + " \($0.subject), \($0.failures[0])".printable
        }
        let more = failed.count > lines.count ? ["... and \(failed.count - lines.count) more"] : []
        return lines + more
    }

    private var repetition: [String] {
        for point in sweep.points {
            guard let run = point.runs.first(where: { !sweep.surprises(in: $0).isEmpty }) else { continue }
            let words =
                point.coordinates.flatMap { [Suite.set.name, $0.description] } + [Suite.seed.name, "\(run.seed)"]
            return ["Repeat with: \(sweep.command) \(words.shellLine)".printable]
        }
        return []
    }
}
