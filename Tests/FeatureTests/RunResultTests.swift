import SquallCore
import SquallKit
import SquallModel
import SquallRunner
import SquallScenario
import SquallWorkers
import TestSupport
import Testing

/// Exploring leaves out work that it does not need, which must change nothing that it finds.
struct RunResultTests {
    static func chat(nodes: String = "", step: String = "", more: String = "") -> String {
        """
        protocol: eventflit
        duration: 2m
        nodes: {hub: {role: server}, api: {role: backend}, app: {role: client, count: 4, link: lte}, \(nodes)}
        timeline:
          - {who: app, do: connect}
          - {who: app, do: subscribe, channel: presence-room}
          - {at: 2s, every: 20s, who: api, do: publish, channel: presence-room, event: e, data: n$n}
          - {at: 100s, over: 1h, who: app, do: subscribe, channel: late}
          \(step.isEmpty ? "" : "- {\(step)}")
        chaos: {who: 3 of app, settle: 30s}
        \(more)
        """
    }

    @Test(arguments: [
        ("eventflit", "client_defect", "no_heartbeat"), ("migratorydata", "client_defect", "no_backoff"),
        ("databridges", "router_defect", "null_payloads"), ("convertigo", "client_defect", "no_uuid"),
        ("bridgefy", "phone_defect", "stalled_queue"),
    ])
    func symptomsNeedNoFigures(name: String, parameter: String, defect: String) throws {
        let scenario = try load(text(of: "Explore/\(name).yaml"), parameters: [parameter: defect])
        let rulesOnly = try ScenarioDocument(scenario, tracesIn: "", read: Disk.read).withDefaultChaos(addsFaults: true)
        #expect(try symptoms(of: rulesOnly.scenario(Squall.protocols)).contains { [.rule, .should].contains($0.kind) })
    }

    @Test func checksStillHaveTheirMetrics() throws {
        let text = Self.chat(more: "expect: [packets == 0, delivered == 0, packets > 0]")
        #expect(try symptoms(of: load(text)).map(\.subject) == ["packets == 0", "delivered == 0"])
    }

    func symptoms(of scenario: Scenario) throws -> [Symptom] {
        let (lean, full) = (try RunResult(scenario, yielding: .symptoms), try RunResult(scenario))
        #expect(lean.symptoms == full.symptoms && lean.reached == full.reached && !full.digest.isEmpty)
        return lean.symptoms
    }

    @Test(arguments: [
        chat(),
        chat(step: "every: 9s, who: 1 of app, do: reset", more: "expect: [{who: 2 of app, check: connected == 0}]"),
        chat(nodes: "far: {role: client, count: 2, link: {latency: $($index + 1)ms}}", step: "who: far, do: connect"),
        chat(step: "when: {who: app, event: message}, who: app, do: subscribe, channel: after-$event.data"),
    ])
    func anotherSeedNeedsOnlyItsChaosRead(text: String) throws {
        var scenario = try load(text, seed: 1)
        var digests: Set<String> = []
        for seed: UInt64 in 2...4 {
            scenario = try #require(scenario.reseeded(seed))
            let fresh = try load(text, seed: seed)
            let (again, expected) = (try RunResult(scenario), try RunResult(fresh))
            #expect(again.digest == expected.digest && again.symptoms == expected.symptoms)
            #expect(scenario.diagnostics == fresh.diagnostics && fresh.diagnostics.count == 1)
            digests.insert(again.digest)
        }
        #expect(digests.count == 3)
    }

    /// The first is read once for all seeds. The others draw or warn, and so are read for each.
    @Test(arguments: [
        "{who: app, check: connected == 0}", "{who: 2 of app, check: connected == 0}",
        "{who: hub, check: delivered == 0}",
    ])
    func anotherSeedHasTheExpectationsOfAFreshReading(expectation: String) throws {
        let text = Self.chat(more: "expect: [\(expectation)]").replacing("who: 3 of app, settle", with: "settle")
        var scenario = try load(text, seed: 1)
        for seed: UInt64 in 2...6 {
            scenario = try #require(scenario.reseeded(seed))
            let fresh = try load(text, seed: seed)
            let (again, expected) = (try #require(scenario.plan).expectations, try #require(fresh.plan).expectations)
            #expect(again.map(\.who) == expected.map(\.who) && again.map(\.text) == expected.map(\.text))
            #expect(again.count == 2 && scenario.diagnostics == fresh.diagnostics)
        }
    }

    @Test(arguments: [
        chat(more: "groups: {some: 2 of app}"),
        chat(nodes: "far: {role: client, link: {latency: '$(uniform(1ms, 9ms))'}}"),
        chat(step: "when: {who: 1 of app, event: error}, who: hub, do: reset"),
        chat(step: "when: {who: app, event: message}, who: $event.data, do: reset"),
        chat(step: "who: 1 of app except 2 of app, do: reset"),
        chat(step: "who: app, do: offline, for: '$(uniform(1s, 9s))'"),
    ])
    func whatIsDrawnAsItIsReadIsReadForEachSeed(text: String) throws {
        let scenario = try load(text, seed: 1)
        #expect(scenario.plan != nil && scenario.reseeded(2) == nil, "\(scenario.diagnostics.map(\.message))")
    }
}
