import SquallCore
import SquallModel

/// One thing that fails a command or limits its verdict, for a summary or an annotation.
package struct Problem: Sendable {
    /// The scenario, or the point of a sweep.
    package let subject: String
    package let message: String
    package let file: String
    var place: (line: Int, column: Int)?

    package init(subject: String, message: String, file: String, place: (line: Int, column: Int)? = nil) {
        self.subject = subject
        self.message = message
        self.file = file
        self.place = place
    }

    /// Of a report of any command. Known failures are none.
    package static func all(in report: StoredReport) -> [Problem] {
        let runs = report.runs.filter { !$0.isKnownFailure && !$0.scenario.isSkipped }.flatMap { run in
            run.failures.map { failure in
                let message = (failure.rule.map { "\($0): " } ?? "") + failure.message
                return Problem(in: run.scenario, message, at: failure.position)
            }
        }
        let findings = report.explorations.flatMap { exploration in
            exploration.findings.filter(\.fails).map {
                Problem(in: exploration.scenario, "\($0.seedLabel): \($0.subject): \($0.message)")
            }
        }
        let points = report.sweep?.result.map { sweep in
            sweep.verdicts.compactMap { subject, failures in
                failures.first.map { Problem(subject: subject, message: $0, file: sweep.file) }
            }
        }
        let stale = report.staleKnownFailures.map {
            Problem(subject: $0, message: "it is listed as a known failure, but passes now", file: "")
        }
        return runs + findings + (points ?? []) + stale
    }

    /// Of a capture. They fail nothing.
    package static func unjudgedConnections(in run: RunReport) -> [Problem] {
        (run.outcome.capture?.blindSpots ?? []).map {
            Problem(subject: run.id, message: "not judged: " + $0.sentence, file: run.file)
        }
    }
}

extension Problem {
    /// `position` is `file:line:column`, or else the scenario's file stands for it.
    private init(in scenario: StoredScenario, _ message: String, at position: String = "") {
        let parts = position.split(separator: ":", omittingEmptySubsequences: false)
        let numbers = parts.dropFirst().suffix(2).compactMap { Int($0) }
        let isPlaced = numbers.count == 2
        self.init(
            subject: scenario.id, message: message,
            file: isPlaced ? parts.dropLast(2).joined(separator: ":") : scenario.file,
            place: isPlaced ? (numbers[0], numbers[1]) : nil)
    }
}

extension [Problem] {
    package var table: TextTable {
        TextTable(caption: "Failures", heading: ["where", "what"], rows: map { [$0.subject, $0.message] })
    }
}
