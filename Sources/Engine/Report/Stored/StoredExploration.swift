import SquallCodecs
import SquallCore
import SquallModel

/// One of the `explorations` of a report.
package struct StoredExploration: Sendable {
    package let scenario: StoredScenario
    package let findings: [StoredFinding]
    let isInterrupted: Bool
    let seedCount: Int
    let repeatCount: Int
    let idleRules: [String]
    let idleTransitions: [String]
    let warnings: [String]
    /// All of it, so that merging keeps what it does not read.
    let json: JSON

    init(_ json: JSON) {
        self.json = json
        scenario = StoredScenario(json)
        findings = json["findings"].list.map(StoredFinding.init)
        isInterrupted = json["interrupted"] == .bool(true)
        seedCount = json["seeds"]?.integer ?? 0
        repeatCount = json["repeated"]?.integer ?? 0
        idleRules = json["rules_not_exercised"].texts
        idleTransitions = json["transitions_not_made"].texts
        warnings = json["warnings"].texts
    }
}

/// One of the `findings` of an exploration.
package struct StoredFinding: Sendable {
    let subject: String
    let message: String
    let fails: Bool
    /// How many seeds had it, of which only the first are listed.
    let count: Int
    let seeds: [UInt64]
    /// Relative to the report's folder, the shrunk scenario first.
    let files: [String]
    let story: [String]
    /// All of it, so that merging keeps what it does not read.
    let json: JSON

    init(_ json: JSON) {
        self.json = json
        subject = json["subject"].words
        message = json["message"].words
        fails = json["kind"].words != Symptom.Kind.should.rawValue
        count = json["count"]?.integer ?? 0
        seeds = json["seeds"].list.compactMap { Optional($0).seed }
        files = json["files"].texts
        story = json["story"].texts
    }

    /// Names its first seed, as in "seed 7".
    var seedLabel: String { "seed " + (seeds.first.map(String.init) ?? "") }
}
