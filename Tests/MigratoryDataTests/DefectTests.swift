import SquallCore
import SquallMigratoryData
import TestSupport
import Testing

/// Every rule can fail: a defect trips it, or a script does.
struct DefectTests {
    static let defects = MigratoryData.description.roles.flatMap(\.defects)
    static let suites = ["Conformance/MigratoryData/Server", "Conformance/MigratoryData/Client"]

    /// For the defects that the conformance suites cannot see: the cluster's size, and what happens to it.
    /// Its one group starts with hub.0 as coordinator.
    static let stories: [String: (size: Int, steps: [String])] = [
        "ack_before_replication": (3, []), "no_election": (3, []), "skip_updates": (1, []),
        "no_fencing": (3, ["at: 2500ms, who: hub.0, do: partition, from: hub"]),
        "reuse_epoch": (3, ["at: 2500ms, who: hub.0, do: crash"]),
        "two_copies": (5, ["at: 2500ms, who: hub.2-4, do: freeze, for: 2s"]),
        "no_handover": (
            3, ["at: 2500ms, who: hub.1, do: partition, from: hub.0", "at: 3500ms, who: hub.0, do: crash"]
        ),
        "no_refill": (
            3, ["at: 17s, who: hub.0, do: restart", "at: 25s, who: app, do: publish, subject: /a, data: x"]
        ),
        "hide_loss": (3, ["at: 2500ms, who: hub, do: restart"]),
        "forget_position": (3, ["at: 2500ms, who: app.0, do: pause, for: 3s"]),
        "resync_as_sync": (1, ["at: 2500ms, who: hub, do: restart"]),
        "no_backoff": (1, ["at: 2500ms, who: hub, do: crash"]),
        "silent_failure": (1, ["at: 2500ms, who: hub, do: crash"]),
    ]

    @Test(arguments: defects.map { [$0.name, $0.rule.id] }) func aDefectBreaksItsRule(defect: [String]) throws {
        let (name, rule) = (defect[0], defect[1])
        let isServers = !rule.contains(".client.")
        guard let (size, steps) = Self.stories[name] else {
            let plans = try plans(
                in: Self.suites[isServers ? 0 : 1], parameters: [isServers ? "defect" : "client_defect": name])
            return #expect(plans.contains { $0.outcome.broken.contains(rule) })
        }
        func broken(server: String, client: String) throws -> [String] {
            let nodes = """
                hub: {role: server, count: \(size), link: {latency: $(1 + index)ms}, defects: [\(server)], options: {delivery: guaranteed, subject_groups: 1}},
                  app: {role: client, count: \(size), defects: [\(client)], options: {servers: hub.$index}}
                """
            let load = [
                "who: app, do: connect", "who: app, do: subscribe, subject: /a",
                "at: 1s, every: 1s, until: 16s, who: app, do: publish, subject: /a, size: 9B",
            ]
            return try outcome(of: scenario(nodes, for: "30s", load + steps)).broken
        }
        #expect(try broken(server: "none", client: "none") == [])
        #expect(try broken(server: isServers ? name : "none", client: isServers ? "none" : name).contains(rule))
    }

    @Test func theSuitesPass() throws {
        let outcomes = try Self.suites.flatMap { try plans(in: $0) }.map(\.outcome)
        #expect(outcomes.count == 15 && outcomes.allSatisfy { $0.passed && $0.broken.isEmpty })
    }

    /// The server suite breaks the rule of syntax on purpose.
    @Test func thatLeavesNoRuleOut() {
        let tripped = Self.defects.map(\.rule.id)
        #expect(
            MigratoryData.description.rules.map(\.id).filter { $0.hasPrefix("migratorydata.") && !tripped.contains($0) }
                == ["migratorydata.frame.syntax"])
    }
}
