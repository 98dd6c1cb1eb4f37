import SquallCodecs

/// What a run, an exploration and a sweep all say of their scenario.
package struct StoredScenario: Sendable {
    package struct Group: Sendable {
        package let name: String
        package let role: String
    }

    package let id: String
    package let name: String
    package let file: String
    package let groups: [Group]
    /// These three are its outline, which the reports of release 0.1.0 lack.
    package let protocols: [String]
    package let actions: [String]
    package let checks: [String]
    /// As the report spells it.
    let status: String

    init(_ json: JSON) {
        id = json["scenario"].words
        name = json["name"].words
        file = json["file"].words
        groups = (json["assumptions"]?["groups"]).list.map { Group(name: $0["name"].words, role: $0["role"].words) }
        protocols = (json["outline"]?["protocols"]).texts
        actions = (json["outline"]?["actions"]).texts
        checks = (json["outline"]?["checks"]).texts
        status = json["status"].words
    }

    var passed: Bool { status == "passed" }
    var isSkipped: Bool { status == "skipped" }
}
