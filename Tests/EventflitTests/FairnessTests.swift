import SquallCore
import TestSupport
import Testing

/// What is no violation, and what a violation says.
struct FairnessTests {
    func play(hub: String = "", app: String = "", expect: String = "[]", _ steps: String...) throws -> Play {
        try Play(
            """
            duration: 5m
            nodes: {hub: {role: server, \(hub)}, api: {role: backend}, app: {role: client, \(app)}}
            expect: \(expect)
            timeline:
            \((["who: app, do: connect"] + steps).map { "  - {\($0)}\n" }.joined())
            """)
    }

    @Test(arguments: [
        "who: hub, do: freeze", "who: app, do: offline", "who: hub, do: partition, one_way: true",
        "who: app, do: degrade, latency: 9s",
    ])
    func aDeadlineWaitsForItsParty(fault: String) throws {
        let play = try play("at: 1s, for: 20s, " + fault, "at: 2s, who: app, do: subscribe, channel: a")
        #expect(play.failures == [] && play.outcome[rule: "eventflit.subscribe.answered"]?.all.exercised == 1)
    }

    @Test func aDeadlineRunsOnceThePartyIsBack() throws {
        let play = try play(
            hub: "defects: silent_refusal", app: "options: {auth_method: inline, secret: wrong}",
            "at: 1s, for: 20s, who: hub, do: freeze", "at: 2s, who: app, do: subscribe, channel: private-a")
        #expect(play.outcome[rule: "eventflit.subscribe.answered"]?.examples.map(\.time.description) == ["26s"])
    }

    @Test func aBusyProcessorIsAsLateAsItsScenarioSays() throws {
        let play = try play(hub: "cpu: {per_message: 8s}", "at: 1s, who: app, do: subscribe, channel: a")
        #expect(play.failures == [] && play.events("subscription_succeeded").map(\.time) == [9])
    }

    @Test(arguments: ["{latency: 2s}", "{down: {bandwidth: 50kbit}}"])
    func eventsMayCrossAnUnsubscribe(link: String) throws {
        let play = try play(
            app: "link: \(link)", "for: 20s, who: app, do: subscribe, channel: a",
            "at: 15s, every: 100ms, times: 100, who: api, do: publish, channel: a, event: e, size: 4KiB")
        #expect(
            play.failures == []
                && play.events("received", of: "app", where: ["type": "event"]).contains { $0.time > 22 })
    }

    /// The server's ping acknowledges the last pong at the very instant at which the next, which is lost, leaves.
    @Test func aPongThatWasLostDoesNotCountAsHeard() throws {
        let play = try play(
            hub: "options: {activity_timeout: 5s}", app: "link: {latency: 10ms}, options: {activity_timeout: 1h}",
            "at: 5045ms, for: 5s, who: hub, do: partition, one_way: true",
            "at: 10055ms, for: 10ms, who: app, do: degrade, up: {bandwidth: 1Mbit, queue: 1B}",
            "at: 10100ms, for: 40s, who: app, do: partition, one_way: true")
        #expect(play.failures == [] && play.events("error", of: "app").map { $0["code"] } == ["4201"])
    }

    @Test func anApplicationMayConnectAgainAfterAFinalCode() throws {
        let play = try play("at: 1s, who: hub, do: close_sockets, code: 4009", "at: 2s, who: app, do: connect")
        #expect(play.failures == [] && play["connects"] == 2)
    }

    @Test func droppingEventsNeverDropsAnAcknowledgement() throws {
        let play = try play(
            hub: "options: {send_buffer: 0B, on_overflow: drop}", app: "link: {down: {bandwidth: 100kbit}}",
            "who: app, do: subscribe, channel: a", "at: 2s, who: app, do: subscribe, channel: b",
            "at: 1s, every: 1ms, times: 3000, who: api, do: publish, channel: a, event: e, size: 100B")
        #expect(play.failures == [] && play["overflows"] ?? 0 > 0 && play.events("subscription_succeeded").count == 2)
    }

    @Test func aViolationNamesItsNodeAndTimeAndShowsTheWire() throws {
        let play = try play(
            hub: "defects: accept_any_signature",
            app: "link: {latency: 1s}, options: {auth_method: inline, secret: wrong}",
            "at: 10s, who: app, do: subscribe, channel: private-a")
        let violation = try #require(play.outcome[rule: "eventflit.subscribe.signature"]?.examples.first)
        #expect(violation.party.node == NodeID(0) && violation.time.description == "11s" && !play.outcome.passed)
        #expect(
            violation.wire.suffix(2).map { "\($0.time) \($0.text.prefix(36))" } == [
                #"10s text {"event":"eventflit:subscribe","#, #"11s text {"event":"eventflit_internal:su"#,
            ])
    }

    @Test func oneValidSignatureExcusesNoLaterOne() throws {
        let play = try play(
            hub: "defects: accept_any_signature", "for: 2s, who: app, do: subscribe, channel: private-a",
            "at: 5s, who: app, do: subscribe, channel: private-a, auth: forged")
        #expect(play.outcome[rule: "eventflit.subscribe.signature"]?.examples.map(\.time.description) == ["5s"])
    }

    @Test func anApplicationsOwnLookUpsDoNotKeepADeadSocketAlive() throws {
        let play = try play(
            app: "defects: no_heartbeat", "who: app, do: subscribe, channel: presence-a",
            "at: 1s, who: app, do: offline",
            "at: 2s, who: hub, do: reset", "at: 3s, every: 10s, who: app, do: members, channel: presence-a")
        #expect(play.outcome.broken == ["eventflit.client.notices-dead-socket"])
    }

    @Test func aRuleThatNeverRanHasNotHeld() throws {
        let outcome = try play().outcome
        #expect(outcome[rule: "eventflit.presence.roster"]?.all.verdict == .idle)
        #expect(outcome[rule: "eventflit.connect.greeting"]?.all.verdict == .held)
    }

    @Test(arguments: [
        ("{violates: eventflit.connect.greeting}", 0), ("{violates: eventflit.connect.greeting, who: hub, at: 1s}", 0),
        ("{violates: eventflit.connect.greeting, who: app}", 2),
        ("{violates: eventflit.connect.greeting, between: [1s, 2s]}", 2),
        ("{violates: eventflit.presence.roster}", 2),
    ])
    func violatesAsksForABreachAndExcusesOnlyThat(expectation: String, failures: Int) throws {
        let play = try play(hub: "defects: bare_greeting", expect: "[\(expectation)]")
        #expect(play.failures.count == failures && play.outcome.passed == (failures == 0))
    }

    @Test func aShouldRuleIsReportedAndFailsNothing() throws {
        let play = try play(hub: "defects: object_data", "who: app, do: subscribe, channel: a")
        #expect(play.outcome.passed && play.outcome.broken == ["eventflit.message.string-data"])
    }
}
