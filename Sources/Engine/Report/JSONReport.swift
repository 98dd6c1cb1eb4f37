import SquallCore
import SquallWire

/// report.json. It holds nothing but simulated figures, so equal runs give equal bytes.
package enum JSONReport {
    /// Rises only when a reader of the old format would misread the new one.
    private static var version: Int { 1 }

    package static func encode(_ runs: [RunReport], producer: String) -> Bytes {
        let report: JSON = ["version": JSON(version), "squall": JSON(producer), "runs": .array(runs.map(json))]
        var text = report.encoded(pretty: true)
        text.append("\n")
        return text
    }

    private static func json(_ run: RunReport) -> JSON {
        let outcome = run.outcome
        let failures =
            outcome.verdicts.filter { !$0.passed }.map { failure($0.message, at: $0.position) }
            + (outcome.interruption.map { [failure($0.message, at: nil)] } ?? [])
        let metrics = Metric.all.compactMap { metric in
            outcome.metrics[metric].map { JSON.Member(Bytes(metric.name), JSON($0)) }
        }
        return [
            "scenario": JSON(run.id), "name": JSON(run.plan.name), "file": JSON(run.file), "seed": JSON(run.plan.seed),
            "status": outcome.passed ? "passed" : "failed", "digest": JSON(outcome.digest.hex),
            "duration": JSON(run.plan.duration.seconds), "nodes": JSON(run.plan.topology.directory.count),
            "command": JSON(run.command), "metrics": .object(metrics), "failures": .array(failures),
            "expectations": .array(outcome.verdicts.map(json)), "faults": .array(outcome.faults.map(json)),
            "warnings": .array(
                outcome.warnings.map { ["message": JSON($0.message), "at": JSON($0.position.description)] }),
            "errors": .array(outcome.errors.map(json)), "files": .array(run.files.map { JSON($0) }),
        ]
    }

    private static func failure(_ message: String, at position: SourcePosition?) -> JSON {
        ["rule": .null, "message": JSON(message), "at": position.map { JSON($0.description) } ?? .null]
    }

    private static func json(_ verdict: Verdict) -> JSON {
        [
            "at": JSON(verdict.position.description), "expected": JSON(verdict.expected), "seen": JSON(verdict.seen),
            "passed": .bool(verdict.passed),
        ]
    }

    private static func json(_ error: ErrorSummary) -> JSON {
        [
            "code": JSON(error.code), "count": JSON(error.count), "first": JSON(error.first.sinceStart.seconds),
            "node": JSON(error.node), "message": JSON(error.message),
        ]
    }

    private static func json(_ fault: FaultImpact) -> JSON {
        [
            "step": JSON(fault.step), "fault": JSON(fault.kind.rawValue),
            "first": fault.first.map { JSON($0.sinceStart.seconds) } ?? .null, "hits": JSON(fault.hits),
            "connections": JSON(fault.connections), "packets": JSON(fault.packets),
        ]
    }
}
