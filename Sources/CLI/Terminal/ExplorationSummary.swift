import SquallCore
import SquallExplore
import SquallModel
import SquallRunner

/// What the terminal says of one scenario's exploration.
struct ExplorationSummary {
    private let exploration: Exploration
    private let seconds: Double
    private let folder: OutputFolder
    /// By the name of a finding, the secrets that its scenario leaves out.
    private let secrets: [String: [String]]

    init(_ conclusion: Explorer.Conclusion, in folder: OutputFolder) {
        exploration = conclusion.exploration
        seconds = conclusion.searchTime / .seconds(1)
        secrets = conclusion.missingSecrets
        self.folder = folder
    }

    private var terminal: Terminal { .output }

    var lines: [String] {
        let verdict =
            !exploration.passed
            ? terminal.styled("FAIL", .bad)
            : exploration.isInterrupted ? terminal.styled("STOP", .caution) : terminal.styled("PASS", .good)
        let rate = Double(exploration.seedCount) / max(seconds, 0.001)
        let pace = "\(seconds.text(decimals: 1))s, \(rate.text(decimals: rate < 10 ? 1 : 0)) a second"
        return ["\(verdict)  \(terminal.styled(exploration.name.printable, .strong))  (\(exploration.file.printable))"]
            + row("seeds", ["\(exploration.seedCount) in \(pace)", "\(exploration.repeatCount) of them run twice"])
            + row("no rule", exploration.idleRules, "never exercised: ")
            + row("no change", exploration.idleTransitions, "never made: ")
            + exploration.findings.flatMap(lines)
    }

    /// Wrapped, since the lists can be long.
    private func row(_ label: String, _ items: [String], _ lead: String = "") -> [String] {
        var lines: [String] = []
        for (index, item) in items.enumerated() {
            let piece = (index == 0 ? lead : "") + item.printable + (index + 1 < items.count ? "," : "")
            if let last = lines.last, last.count + piece.count < 100 {
                lines[lines.count - 1] += " " + piece
            } else {
                lines.append(piece)
            }
        }
        return lines.enumerated().map { "      " + ($0 == 0 ? label : "").padded(to: 10) + $1 }
    }

    private func lines(_ finding: Finding) -> [String] {
        let (symptom, witness) = (finding.symptom, finding.witness)
        let label =
            symptom.kind == .rule
            ? "broken:" : symptom.kind == .expectation ? "failed:" : symptom.kind == .should ? "should:" : "found:"
        let size =
            "\(witness.steps.of("step")), \(witness.nodes.of("node"))" + (witness.isMinimal ? "" : "; not fully shrunk")
        return [
            "\(terminal.styled(label, finding.fails ? .bad : .caution)) \(terminal.styled(symptom.subject.printable, .strong)), in \(finding.seeds.count.of("seed"))",
            "  seed \(finding.seeds[0]): \(symptom.message.printable)",
        ] + witness.files.prefix(1).map { "  \(folder.path.appending($0).text.printable) (\(size))" }
            + repetition(of: finding) + witness.story.map { "    " + $0 }
    }

    /// Only where the file does not run as it is.
    private func repetition(of finding: Finding) -> [String] {
        let settings =
            (secrets[finding.name] ?? []).flatMap { [Suite.set.name, "\($0)=\(Secrets.placeholder)"] }
            + (exploration.hasPrograms ? [ProgramOptions.allow.name] : [])
        guard let file = finding.witness.files.first, !settings.isEmpty else { return [] }
        let words = ["squall", RunCommand.command.name, folder.path.appending(file).text] + settings
        return ["  Repeat with: \(words.shellLine)".printable]
    }
}
