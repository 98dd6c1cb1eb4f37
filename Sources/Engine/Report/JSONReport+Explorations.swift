import SquallCodecs
import SquallCore
import SquallModel

extension JSONReport {
    /// How many seeds of a finding are listed.
    static var listedSeeds: Int { 100 }

    /// It says nothing of workers or of real time, so the same seeds give the same bytes.
    package static func document(_ explorations: [Exploration], producer: String) -> StoredReport {
        document(["runs": .array([]), "explorations": .array(explorations.map(json))], producer: producer)
    }

    private static func json(_ exploration: Exploration) -> JSON {
        [
            "scenario": JSON(exploration.id), "name": JSON(exploration.name), "file": JSON(exploration.file),
            "status": exploration.passed ? "passed" : "failed", "interrupted": .bool(exploration.isInterrupted),
            "seeds": JSON(exploration.seedCount), "repeated": JSON(exploration.repeatCount),
            "findings": .array(exploration.findings.map(json)), "rules_not_exercised": JSON(exploration.idleRules),
            "transitions_not_made": JSON(exploration.idleTransitions), "warnings": JSON(exploration.warnings),
        ]
    }

    private static func json(_ finding: Finding) -> JSON {
        [
            "kind": JSON(finding.symptom.kind.rawValue), "subject": JSON(finding.symptom.subject),
            "message": JSON(finding.symptom.message), "count": JSON(finding.seeds.count),
            "seeds": .array(finding.seeds.prefix(listedSeeds).map { JSON($0) }), "steps": JSON(finding.witness.steps),
            "nodes": JSON(finding.witness.nodes), "shrunk": .bool(finding.witness.isMinimal),
            "files": JSON(finding.witness.files), "story": JSON(finding.witness.story),
            "sequence": finding.witness.sequence.json,
        ]
    }
}
