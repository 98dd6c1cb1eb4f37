import SquallCodecs
import SquallModel

/// What Squall reads back from a report.json, whether it has just made it or found it on disk.
///
/// A member that is missing reads as empty, since earlier releases wrote fewer. Damage is told of only by the commands
/// that would be misled by it.
package struct StoredReport: Sendable {
    package enum Kind: Sendable {
        case runs, sweep, explorations
        /// Its runs are no list.
        case damaged
        /// Some other file of Squall's.
        case other
    }

    /// All of it, with what only the page and the user read.
    package let json: JSON
    package let kind: Kind
    package let model: ModelVersion
    package let runs: [StoredRun]
    package let explorations: [StoredExploration]
    package let sweep: StoredSweep?
    /// The ids of those that are listed, but passed.
    let staleKnownFailures: [String]

    package init(_ json: JSON) {
        self.json = json
        kind = Self.kind(of: json)
        model = ModelVersion(json["model"]?.integer)
        runs = json["runs"].list.map(StoredRun.init)
        explorations = json["explorations"].list.map(StoredExploration.init)
        sweep = json["sweep"].map { [model] in StoredSweep($0, model: model) }
        staleKnownFailures = json["stale_known_failures"].texts
    }

    /// The captures, traces and shrunk scenarios that go with it.
    package var files: [String] { runs.flatMap(\.files) + explorations.flatMap(\.findings).flatMap(\.files) }

    private static func kind(of json: JSON) -> Kind {
        guard json["explorations"] == nil else { return .explorations }
        guard let runs = json["runs"] else { return .other }
        guard json["sweep"] == nil else { return .sweep }
        return runs.elements == nil ? .damaged : .runs
    }
}

/// The `sweep` of a report.
package struct StoredSweep: Sendable {
    package let scenario: StoredScenario
    /// Nil if its figures are damaged.
    package let result: Sweep?

    init(_ json: JSON, model: ModelVersion) {
        scenario = StoredScenario(json)
        result = Sweep(json, model: model)
    }
}
