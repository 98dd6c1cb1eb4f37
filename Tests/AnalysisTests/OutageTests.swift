import SquallCore
import TestSupport
import Testing

/// Each test runs on every protocol that has connections: a server `hub`, and a client `app` that asks for service at 1 s.
struct OutageTests {
    static let protocols = ["eventflit", "databridges", "migratorydata", "convertigo"]

    func play(_ name: String, for duration: String = "10m", _ steps: [String], expect: [String] = []) throws -> Play {
        let hub = [
            "databridges": "router",
            "convertigo": "server, options: {databases: {d: {access: open}, e: {access: open}}}",
        ]
        let start =
            switch name {
            case "convertigo": ["call, requestable: 'fs://d.sync', params: {continuous: true}"]
            case "migratorydata": ["connect", "subscribe, subject: /a"]
            default: ["connect", "subscribe, channel: a"]
            }
        let options = name == "databridges" ? "retry_first_login: true, max_reconnection_retries: 99" : ""
        let nodes = "hub: {role: \(hub[name] ?? "server")}, app: {role: client, link: lan, options: {\(options)}}"
        return try Play(
            sketch(name, nodes, for: duration, steps + start.map { "at: 1s, who: app, do: \($0)" }, expect: expect))
    }

    @Test(arguments: protocols) func aHealthyRunHasNoOutage(_ name: String) throws {
        let run = try play(name, [], expect: ["{between: [0s, 10m], check: unrecovered == 0}"])
        #expect(run.failures == [] && run.outcome.warnings.isEmpty)
        #expect(run["recovery.max"] == nil && run["detection.max"] == nil)
    }

    static let cuts = [
        "app, do: offline", "hub, do: offline", "app, do: partition, one_way: true",
        "hub, do: partition, one_way: true",
        "app, do: degrade, loss: 100%", "hub, do: freeze", "app, do: freeze", "hub, do: crash",
    ]

    @Test(arguments: protocols, cuts) func anOutageRunsFromItsFault(_ name: String, _ fault: String) throws {
        let run = try play(
            name, ["at: 10s, for: 200s, who: \(fault)"],
            expect: [
                "{between: [0s, 10s], check: unrecovered == 0}", "{between: [10s, 210s], check: unrecovered == 1}",
                "unrecovered == 0", "{between: [10s, 11s], check: recovery.max >= 200s}",
                "detection.max <= recovery.max",
            ])
        #expect(run.failures == [])
        #expect(run.outcome.histograms[.recovery]?.count == 1)
    }

    @Test(arguments: protocols) func anOutageThatNobodyNoticesCounts(_ name: String) throws {
        let run = try play(name, ["at: 12s, for: 2s, who: app, do: offline"], expect: ["connects == 1"])
        #expect(run.failures == [] && run["recovery.max"] == 2 && run["detection.max"] == 2)
    }

    @Test(arguments: protocols) func anOutageThatOutlastsTheRunIsEndless(_ name: String) throws {
        let run = try play(name, for: "15s", ["at: 10s, who: app, do: offline"])
        #expect(run["unrecovered"] == 1 && run["recovery.max"] == .infinity && run["detection.max"] == .infinity)
    }

    @Test(arguments: protocols) func aClientThatIsToldNoticesAtOnce(_ name: String) throws {
        let run = try play(
            name, ["at: 10s, for: 5s, who: app, do: offline, noticed: true"], expect: ["recovery.max >= 5s"])
        #expect(run.failures == [] && run["detection.max"] == 0)
    }

    @Test(arguments: protocols, ["crash", "offline"]) func aClientThatWasNeverServedIsUnrecovered(
        _ name: String, _ fault: String
    ) throws {
        let run = try play(name, for: "3s", ["who: hub, do: \(fault)"])
        #expect(run["unrecovered"] == 1 && run["recovery.max"] == .infinity && run["detection.max"] == nil)
    }

    @Test(arguments: protocols) func aDeadClientWantsNothingUntilItIsBack(_ name: String) throws {
        #expect(try play(name, ["at: 10s, who: app, do: crash"])["unrecovered"] == 0)
        #expect(try play(name, ["at: 10s, for: 5s, who: app, do: crash, resume: false"])["recovery.max"] == nil)
        let recovery = try #require(play(name, ["at: 10s, for: 5s, who: app, do: crash"])["recovery.max"])
        #expect(5 < recovery && recovery < 6)
    }

    @Test func aClientThatGivesUpWaitingHasWaited() throws {
        let run = try play("eventflit", ["at: 10s, who: app, do: offline", "at: 70s, who: app, do: disconnect"])
        #expect(run["recovery.max"] == 60 && run["unrecovered"] == 0)
    }

    @Test func aSecondReplicationIsNoOutage() throws {
        let second = "at: 20s, who: app, do: call, requestable: 'fs://e.sync', params: {continuous: true}"
        let run = try play(
            "convertigo", [second], expect: ["connects == 1", "{between: [2s, 10m], check: connected == 1}"])
        #expect(run.failures == [] && run["recovery.max"] == nil)
    }

    func feed(_ steps: [String], channel: String = "a", expect: [String] = []) throws -> Play {
        let steps =
            [
                "who: app, do: connect", "who: app, do: subscribe, channel: \(channel)",
                "at: 1s, every: 1s, who: api, do: publish, channel: \(channel), event: e, size: 20B",
            ] + steps
        let nodes = "hub: {role: server}, api: {role: backend}, app: {role: client, link: lan}"
        return try Play(sketch("eventflit", nodes, for: "100s", steps, expect: expect))
    }

    /// TCP has backed off, so the first message that it lost comes well after the link is back.
    @Test func aConnectionThatSurvivesIsBackWhenItsBytesMove() throws {
        let run = try feed(["at: 10s, for: 30s, who: app, do: offline"])
        let (recovery, latency) = (try #require(run["recovery.max"]), try #require(run["latency.max"]))
        #expect(latency > 50 && abs(recovery - latency) < 0.01)
    }

    @Test func aLinkThatLosesNearlyAllIsAnOutageToo() throws {
        let run = try feed(["at: 10s, for: 30s, who: app, do: degrade, loss: 99.99%"])
        let (recovery, latency) = (try #require(run["recovery.max"]), try #require(run["latency.max"]))
        #expect(abs(recovery - latency) < 0.01)
    }

    @Test func aSubscriptionThatFailsIsLackOfServiceUnlessItIsRefused() throws {
        #expect(try feed(["who: api, do: crash"], channel: "private-a")["unrecovered"] == 1)
        let steps = [
            "who: app, do: connect", "who: app, do: subscribe, channel: private-a", "at: 5s, who: app, do: reset",
        ]
        let nodes = "hub: {role: server}, api: {role: backend, options: {deny: [private-a]}}, app: {role: client}"
        #expect(try Play(sketch("eventflit", nodes, for: "1m", steps, expect: []))["unrecovered"] == 0)
    }

    @Test(arguments: [("offline", Double.infinity), ("freeze, for: 50s", 49)])
    func aLongWaitForASubscriptionIsAnOutageFromItsStart(_ fault: String, _ length: Double) throws {
        let steps = [
            "who: app, do: connect", "at: 5s, who: api, do: \(fault)",
            "at: 6s, who: app, do: subscribe, channel: private-a",
        ]
        let nodes = "hub: {role: server}, api: {role: backend}, app: {role: client}"
        let expectations = [
            "{between: [0s, 6s], check: unrecovered == 0}", "{between: [6s, 55s], check: unrecovered == 1}",
        ]
        let run = try Play(sketch("eventflit", nodes, for: "60s", steps, expect: expectations))
        #expect(run.failures == [] && run["recovery.max"] == length)
    }

    @Test func soIsAWaitForAToken() throws {
        let nodes = "hub: {role: router}, app: {role: client, options: {access_token: ask}}"
        let steps = ["who: app, do: connect", "at: 2s, who: app, do: subscribe, channel: 'pvt:a'"]
        #expect(try Play(sketch("databridges", nodes, for: "20s", steps, expect: []))["unrecovered"] == 1)
    }

    @Test func aSessionGivesServiceBeforeItHasLasted() throws {
        let nodes = "hub: {role: router}, app: {role: client, options: {min_uptime: 30s, min_reconnection_delay: 1s}}"
        let run = try Play(
            sketch(
                "databridges", nodes, for: "2m", ["who: app, do: connect", "at: 40s, who: app, do: reset"], expect: []))
        #expect(try #require(run["recovery.max"]) < 6)
    }

    @Test func aCheckSeesAnOutageThatCameToLightLater() throws {
        let run = try feed(
            ["at: 10s, for: 30s, who: app, do: degrade, loss: 99.99%"], expect: ["{at: 10.1s, check: unrecovered == 1}"]
        )
        #expect(run.failures == [])
    }

    @Test func aBriefFaultLastsUntilWhatItLostIsAcross() throws {
        let run = try feed(["at: 10s, for: 100ms, who: app, do: offline"])
        let (recovery, latency) = (try #require(run["recovery.max"]), try #require(run["latency.max"]))
        #expect(latency > 0.2 && abs(recovery - latency) < 0.01)
    }

    @Test(arguments: protocols) func aClientThatDiesInAnOutageWasOutUntilThen(_ name: String) throws {
        let run = try play(name, ["at: 10s, for: 5s, who: hub, do: crash", "at: 12s, who: app, do: crash"])
        #expect(run["unrecovered"] == 0 && run["recovery.max"] == 2)
    }

    func sync(_ steps: [String], options: String = "") throws -> Play {
        let nodes = """
            hub: {role: server, options: {sequences: {login: {login_as: user}}, databases: {d: {access: open}}}},
              app: {role: client, \(options)}
            """
        return try Play(sketch("convertigo", nodes, for: "100s", steps, expect: []))
    }

    static let live = "requestable: 'fs://d.sync', params: {continuous: true}"

    @Test func aLoginThatALiveSyncWaitsForIsPartOfTheOutage() throws {
        let chain = "who: app, do: call, requestable: .login, params: {user: ann}, then: {\(Self.live)}"
        let run = try sync(["for: 65s, who: hub, do: freeze", "at: 1s, \(chain)", "at: 66s, \(chain)"])
        #expect(run["recovery.max"] == 65 && run["unrecovered"] == 0)
    }

    @Test func aChainThatIsRefusedOrCancelledLeavesNoOutage() throws {
        #expect(
            try sync(["who: app, do: call, requestable: 'fs://d.get', params: {docid: x}, then: {\(Self.live)}"])[
                "unrecovered"] == 0)
        let run = try sync([
            "who: hub, do: crash", "at: 1s, who: app, do: call, requestable: .login, then: {\(Self.live)}",
            "at: 9s, who: app, do: call, requestable: 'fs://d.sync', params: {cancel: true}",
        ])
        #expect(run["unrecovered"] == 0 && run["recovery.max"] == 8)
    }

    @Test func aDeviceThatIsNeverIdleRecovers() throws {
        let steps = [
            "who: app, do: call, \(Self.live)", "every: 300ms, who: app, do: call, requestable: 'fs://d.post'",
            "at: 10s, who: app, do: reset",
        ]
        #expect(try #require(sync(steps, options: "link: {latency: 100ms}")["recovery.max"]) < 5)
    }

    @Test func aReplicationThatGivesUpHasNotLeft() throws {
        let steps = ["who: app, do: call, \(Self.live)", "at: 10s, for: 1s, who: hub, do: crash"]
        #expect(try sync(steps, options: "defects: [no_retry]")["unrecovered"] == 1)
    }

    @Test func aDeviceThatKnowsItIsOfflineFailsEachDialAtOnce() throws {
        let run = try play("eventflit", for: "20s", ["at: 10s, who: app, do: offline, noticed: true"])
        #expect(run.times("app", "connecting") == [1, 10, 11, 15])
    }
}
