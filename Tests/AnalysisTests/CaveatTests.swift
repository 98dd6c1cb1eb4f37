import SquallCore
import SquallKit
import SquallModel
import TestSupport
import Testing

/// Checks on what a run cannot know, and on what it never tried.
struct CaveatTests {
    /// Nothing need happen for it to be known which nodes are real.
    func verdict(_ name: String, _ expectation: String, target: Bool = false) throws -> Verdict {
        let nodes = "hub: {role: \(name == "databridges" ? "router" : "server")}, app: {role: client}"
        var plan = try #require(try load(sketch(name, nodes, for: "1s", [], expect: [expectation])).plan)
        if target { plan.topology.targets = NodeSet(NodeID(0)) } else { plan.topology.callers = NodeSet(NodeID(1)) }
        return plan.outcome.verdicts[0]
    }

    @Test(arguments: [
        ("eventflit", "{who: hub, check: members == 0}"), ("databridges", "{who: hub, check: members == 0}"),
        ("migratorydata", "overflows == 0"), ("convertigo", "{who: hub, event: stored, count: 0}"),
    ])
    func aRealServerKeepsSomeThingsToItself(_ name: String, _ expectation: String) throws {
        let verdict = try verdict(name, expectation, target: true)
        #expect(!verdict.passed && verdict.seen.contains("unknown") && verdict.seen.contains("'hub'"))
    }

    @Test(arguments: [
        ("convertigo", "{who: app, check: diverged == 0}"), ("eventflit", "{who: app, check: rosters.wrong == 0}"),
        ("migratorydata", "{who: app, check: unrecovered == 0}"), ("convertigo", "{who: app, event: error, count: 0}"),
    ])
    func soDoesARealClient(_ name: String, _ expectation: String) throws {
        let verdict = try verdict(name, expectation)
        #expect(!verdict.passed && verdict.seen.contains("unknown") && verdict.seen.contains("'app'"))
    }

    @Test(arguments: ["do: offline, noticed: true, for: 5s", "do: offline", "do: crash", "do: freeze"])
    func aDeviceThatNeverSyncedHasNoFigureForDiverged(_ fault: String) throws {
        let nodes = """
            hub: {role: server, options: {sequences: {login: {login_as: user}}, databases: {d: {documents: {count: 9, owner: ann}}}}},
              app: {role: client, count: 2}
            """
        let steps = [
            "who: app.1, \(fault)",
            "at: 1s, who: app, do: call, requestable: .login, params: {user: ann}, then: {requestable: 'fs://d.sync'}",
        ]
        let expectations = ["{who: app.0, check: diverged == 0}", "diverged == 0"]
        let run = try Play(sketch("convertigo", nodes, for: "30s", steps, expect: expectations))
        #expect(run.outcome.verdicts.map(\.passed) == [true, false] && run["diverged"] == nil)
        #expect(run.outcome.verdicts[1].seen.contains("'app.1' was told to sync 'd'"))
    }

    @Test func norHasOneWhoseLaterLoginWasLost() throws {
        let nodes = """
            hub: {role: server, options: {sequences: {login: {login_as: user}},
              databases: {d: {access: anonymous, documents: {count: 9, owner: ann}}}}}, app: {role: client}
            """
        let steps = [
            "who: app, do: call, requestable: 'fs://d.replicate_pull'", "at: 5s, who: app, do: offline",
            "at: 6s, who: app, do: call, requestable: .login, params: {user: ann}, then: {requestable: 'fs://d.sync'}",
        ]
        let outcome = try outcome(
            of: sketch(
                "convertigo", nodes, for: "30s", steps, expect: ["{at: 4s, check: diverged == 0}", "diverged == 0"]))
        #expect(outcome.verdicts.map(\.passed) == [true, false])
    }

    @Test func aWriteThatTheServerRefusesHasDiverged() throws {
        let nodes = """
            hub: {role: server, options: {sequences: {login: {login_as: user}}, databases: {d: {documents: {count: 1, owner: ann}}}}},
              app: {role: client}
            """
        let steps = [
            "who: app, do: call, requestable: 'fs://d.post', params: {_id: doc-0}",
            "who: app, do: call, requestable: .login, params: {user: bob}, then: {requestable: 'fs://d.sync'}",
        ]
        #expect(try Play(sketch("convertigo", nodes, for: "9s", steps, expect: []))["diverged"] == 1)
    }

    @Test(arguments: [("data.id", 0), ("data.idd", 1)]) func aPathThatNoEventHasIsWarnedOf(_ path: String, _ count: Int)
        throws
    {
        let nodes = "hub: {role: server}, api: {role: backend}, app: {role: client}"
        let steps = [
            "who: app, do: connect", "who: app, do: subscribe, channel: a",
            "at: 1s, who: api, do: publish, channel: a, event: e, data: {id: 1}",
        ]
        let expectation = "{who: app, event: message, where: {\(path): 2}, count: 0}"
        #expect(
            try outcome(of: sketch("eventflit", nodes, for: "2s", steps, expect: [expectation])).warnings.count == count
        )
    }

    @Test(arguments: Squall.protocols.map(\.name)) func everyCheckOnAnIdleRunFailsOrIsWarnedOf(_ name: String) throws {
        let role = ["databridges": "router", "bridgefy": "phone"][name] ?? "server"
        let text = { sketch(name, "hub: {role: \(role)}", for: "1s", $0, expect: $1) }
        let metrics = try #require(try load(text([], [])).plan).topology.metrics
        let steps = name == "bridgefy" ? ["who: hub, do: stop"] : []
        let outcome = try outcome(of: text(steps, metrics.map { "\($0.name) <= \($0.name)" }))
        let warned = outcome.warnings.filter { $0.message.contains("covered nothing") }.map(\.position.description)
        let silent = outcome.verdicts.filter { $0.passed && !warned.contains($0.position.description) }
        #expect(silent.map(\.expected) == [])
    }

    @Test func aClaimThatNothingWasTriedNeedsNoWarning() throws {
        let expectations = ["published == 0", "calls == 0", "connect_attempts == 0"]
        #expect(
            try outcome(of: sketch("eventflit", "hub: {role: server}", for: "1s", [], expect: expectations)).warnings
                .isEmpty)
    }

    @Test(arguments: [("eventflit", "app-key", 2), ("eventflit", "other", 0), ("databridges", "app-key", 1)])
    func rostersAreComparedWithTheWholeApplication(_ name: String, _ key: String, _ wrong: Int) throws {
        let (role, servers, channel) =
            name == "eventflit" ? ("server", "servers", "presence-a") : ("router", "routers", "'prs:a'")
        let auth = name == "eventflit" ? ", auth_method: inline" : ""
        let nodes = """
            one: {role: \(role)}, two: {role: \(role), options: {key: \(key)}},
              a: {role: client, options: {\(servers): one\(auth)}}, b: {role: client, options: {\(servers): two, key: \(key)\(auth)}}
            """
        let steps = [
            "who: [a, b], do: connect", "at: 2s, over: 2s, who: [a, b], do: subscribe, channel: \(channel)",
            "at: 9s, who: two, do: crash",
        ]
        let expectations = ["{at: 8s, check: rosters.wrong == \(wrong)}", "rosters.wrong == 0", "members == 1"]
        #expect(try Play(sketch(name, nodes, for: "10s", steps, expect: expectations)).failures == [])
    }
}
