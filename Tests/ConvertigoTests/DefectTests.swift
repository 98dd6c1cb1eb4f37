import SquallConvertigo
import SquallCore
import TestSupport
import Testing

/// Every rule can fail: a defect trips it, in a story or in a conformance suite.
struct DefectTests {
    static let defects = Convertigo.description.roles.flatMap { role in
        role.defects.map { [role.name, $0.name, $0.rule.id] }
    }
    static let suites = ["Replication", "Server", "Client"].map { "Conformance/Convertigo/" + $0 }

    static let login = call(".in", "user: ann")
    static let rivalry = inTurn(login, call("post", "_id: doc-0, z: 1", by: "app"), call("sync"), call("sync"))
    static let cached = call(".in", "user: ann", "cache: {ttl: 1s}")
    static let stories: [String: [String]] = [
        "last_write_wins": inTurn(
            login, call("replicate_pull"), call("post", "_id: doc-0, _use_policy: merge"),
            "who: hub, do: delete, database: db, docid: doc-0",
            call("sync")) + otherWay,
        "drop_conflicts": rivalry, "forget_writes": rivalry, "ignore_acl": rivalry,
        "lose_last_write": inTurn(
            call("post"), "who: hub, do: post, database: db, params: {}", "who: [app, hub], do: restart"),
        "skip_deleted_leaves": inTurn(
            login, call("replicate_pull"), call("post", "_id: doc-0, _use_policy: merge"),
            "who: hub, do: delete, database: db, docid: doc-0",
            call("replicate_push"), call("reset"), call("replicate_pull")) + otherWay,
        "checkpoint_conflict": inTurn(login, call("post"), call("sync"), call("post"), call("sync")),
        "early_checkpoint": inTurn(login, call("post"), call("replicate_push")),
        "shared_checkpoint": inTurn(login, call("sync"), call(".in", "user: bob"), call("sync")),
        "hide_failure": inTurn(call("post"), call("replicate_push")),
        "lose_revpos": inTurn(
            login, "who: hub, do: post, database: db, params: {_id: d, _attachments: {f: {data: UE5H}}}",
            "who: hub, do: post, database: db, params: {_id: d, _use_policy: merge}", call("sync"),
            call("post", "_id: d, _use_policy: merge"), call("sync")),
        "serve_expired": inTurn(cached, "who: hub, do: crash", cached), "no_uuid": [login],
        "eager_requests": [login, login],
        "unbounded_logs": ["every: 1us, times: 200, who: app, do: log, message: m"],
        "ignore_timeout": inTurn("who: hub, do: freeze", login),
    ]
    /// The device deletes, and the server edits.
    static let otherWay = [
        "at: 10s, \(call("delete", "docid: doc-1"))",
        "at: 10s, who: hub, do: post, database: db, params: {_id: doc-1, _use_policy: merge}",
        "at: 11s, \(call("replicate_pull", "", "then: {requestable: 'fs://db.replicate_push'}"))",
        "at: 13s, \(call("delete", "docid: doc-2"))",
        "at: 13s, who: hub, do: post, database: db, params: {_id: doc-2, _use_policy: merge}",
        "at: 14s, \(call("replicate_push"))",
    ]

    @Test(arguments: defects) func aDefectBreaksItsRule(defect: [String]) throws {
        let (isServers, name, rule) = (defect[0] == "server", defect[1], defect[2])
        guard let steps = Self.stories[name] else {
            let plans = try Self.suites[isServers ? 0..<2 : 2..<3].flatMap {
                try TestSupport.plans(in: $0, parameters: [isServers ? "defect" : "client_defect": name])
            }
            return #expect(plans.contains { $0.outcome.broken.contains(rule) })
        }
        func broken(server: String, client: String) throws -> [String] {
            let nodes = """
                hub: {role: server, defects: [\(server)], options: {sequences: {in: {login_as: user}}, databases: {db: {documents: [{count: 3}, {owner: bob}]}}}},
                  app: {role: client, link: {latency: 10ms}, defects: [\(client)], options: {timeout: 5s}}
                """
            return try outcome(of: scenario(nodes, steps)).broken
        }
        #expect(try broken(server: "none", client: "none") == [])
        #expect(try broken(server: isServers ? name : "none", client: isServers ? "none" : name).contains(rule))
    }

    @Test(arguments: [
        ("checkpoint-ahead", "early_checkpoint"), ("deleted-branch", "skip_deleted_leaves"),
        ("arrival-order", "last_write_wins"),
        ("lost-revpos", "lose_revpos"), ("second-checkpoint", "checkpoint_conflict"),
    ])
    func aFieldReportComesBackWithItsDefect(file: String, defect: String) throws {
        let plan = try load(text(of: "Convertigo/FieldReports/\(file).yaml"), parameters: ["defect": defect]).plan
        let outcome = try #require(plan).outcome
        #expect(outcome.broken.contains(try #require(Self.defects.first { $0[1] == defect })[2]))
        #expect(outcome.verdicts.contains { !$0.passed })
    }

    @Test func thatLeavesNoRuleOut() {
        let tripped = Self.defects.map { $0[2] }
        #expect(
            Convertigo.description.rules.map(\.id).filter { $0.hasPrefix("convertigo.") && !tripped.contains($0) } == []
        )
    }
}
