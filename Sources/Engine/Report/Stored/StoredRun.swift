import SquallCodecs
import SquallCore
import SquallModel

/// One of the `runs` of a report.
package struct StoredRun: Sendable {
    /// A failure or a warning.
    package struct Remark: Sendable {
        package let message: String
        /// The id of the rule that was broken.
        let rule: String?
        /// `file:line:column`, or else empty.
        let position: String

        /// For a failure: the rule or the expectation that it is about, which is the same in every run.
        package var symptom: Symptom {
            if let rule { return Symptom(.rule, subject: rule, message) }
            guard message.hasPrefix("expected "), let end = message.firstRange(of: "; seen: ")?.lowerBound else {
                return Symptom(.stuck, message)
            }
            return Symptom(.expectation, subject: String(message[..<end].dropFirst("expected ".count)), message)
        }
    }

    package struct Rule: Sendable {
        package let id: String
        /// By real peers, where they took part.
        let isBroken: Bool
    }

    /// The sentences that say what was left out of a capture.
    struct Capture {
        let unjudged: [String]
        let unjudgedConnections: Int
        let skipped: [String]
        let clockSteps: [String]
    }

    struct Series {
        /// In seconds, like the run's duration.
        let interval: Double?
        /// By the metric's name. The figures keep their spelling.
        let columns: [(name: String, values: [JSON])]
    }

    package let scenario: StoredScenario
    package let seed: UInt64?
    package let digest: String
    package let isKnownFailure: Bool
    package let failures: [Remark]
    package let rules: [Rule]
    /// Relative to the report's folder.
    package let files: [String]
    /// Nil if any is damaged.
    package let metrics: [(name: String, value: Double)]?
    /// Of the metrics that are no plain counts, even those that had no samples.
    package let units: [(name: String, unit: Measure.Unit)]
    let warnings: [Remark]
    let capture: Capture?
    let duration: Double?
    let series: Series?
    let histograms: [(name: String, histogram: Histogram)]
    /// All of it, to be merged unchanged.
    let json: JSON

    init(_ json: JSON) {
        self.json = json
        scenario = StoredScenario(json)
        seed = json["seed"].seed
        digest = json["digest"].words
        isKnownFailure = json["known_failure"] == .bool(true)
        failures = json["failures"].list.map(Remark.init)
        rules = json["rules"].list.map(Rule.init)
        files = json["files"].texts
        metrics = json["metrics"]?.members.flatMap(Self.metrics)
        units = json["units"].entries.map { ($0, Measure.Unit(rawValue: Optional($1).words) ?? .count) }
        warnings = json["warnings"].list.map(Remark.init)
        capture = json["capture"].flatMap(Capture.init)
        duration = json["duration"]?.reading
        series = json["series"].map(Series.init)
        histograms = json["histograms"].entries.compactMap { name, value in Histogram(value).map { (name, $0) } }
    }

    package var isOfCapture: Bool { capture != nil }

    func value(of metric: Metric) -> Double? { metrics?.last { $0.name == metric.name }?.value }

    /// A run has null for an infinite figure.
    private static func metrics(_ members: [JSON.Member]) -> [(name: String, value: Double)]? {
        let metrics = members.compactMap { member in
            (member.value == .null ? .infinity : member.value.reading).map { (name: member.key.text, value: $0) }
        }
        return metrics.count == members.count ? metrics : nil
    }
}

extension StoredRun.Remark {
    fileprivate init(_ json: JSON) {
        message = json["message"].words
        rule = json["rule"]?.string?.text
        position = json["at"].words
    }
}

extension StoredRun.Rule {
    fileprivate init(_ json: JSON) {
        id = json["id"].words
        isBroken = (json["real"] ?? json)["verdict"].words == RuleResult.Verdict.broken.rawValue
    }
}

extension StoredRun.Capture {
    fileprivate init?(_ json: JSON) {
        guard json.members != nil else { return nil }
        func sentences(_ entries: JSON?) -> [String] { entries.list.map { $0["message"].words } }
        unjudged = sentences(json["not_judged"])
        unjudgedConnections = json["not_judged"].list.reduce(0) { $0 &+ ($1["connections"]?.integer ?? 0) }
        skipped = sentences(json["skipped_connections"]) + sentences(json["skipped_frames"])
        clockSteps = sentences(json["clock_steps"])
    }
}

extension StoredRun.Series {
    fileprivate init(_ json: JSON) {
        interval = json["interval"]?.reading
        columns = json["columns"].entries.map { ($0, $1.elements ?? []) }
    }
}
