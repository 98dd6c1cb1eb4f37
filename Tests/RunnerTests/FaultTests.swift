import SquallCore
import TestSupport
import Testing

struct FaultTests {
    /// Two apps, 10 ms from the hub, get a message at every half past a second from 1.5 s to 39.5 s.
    func play(_ steps: String...) throws -> Play {
        try Play(
            """
            duration: 100s
            nodes:
              hub: {role: server}
              api: {role: backend}
              app: {role: client, count: 2, link: {latency: 10ms}}
            timeline:
              - {who: app, do: connect}
              - {who: app, do: subscribe, channel: room}
              - {at: 1500ms, every: 1s, until: 40s, who: api, do: publish, channel: room, event: e, data: $(n + 1)}
            \(steps.map { "  - {\($0)}\n" }.joined())
            """)
    }

    /// The whole seconds of the publishes that did not reach the node in 10 ms.
    func disturbed(_ play: Play, _ node: String = "app.0") -> [Int] {
        let prompt = play.events("message", of: node).filter { abs($0.time - Double($0["data"])! - 0.51) < 1e-9 }.map {
            Int($0["data"])!
        }
        return (1...39).filter { !prompt.contains($0) }
    }

    @Test func anUnnoticedOutageOnlyDelays() throws {
        let play = try play("at: 10s, for: 3s, who: app.0, do: offline")
        #expect(disturbed(play) == [10, 11, 12, 13] && disturbed(play, "app.1") == [])
        #expect(play["missed"] == 0 && play["connects"] == 2 && play.outcome.faults[0].packets > 3)
    }

    @Test func aNoticedOutageEndsTheSocketAndItsEndRedialsAtOnce() throws {
        let play = try play("at: 10s, who: app.0, do: offline, noticed: true", "at: 13200ms, who: app.0, do: online")
        #expect(
            play.times("app.0", "connected") == [0.04, 13.24] && play["missed"] == 3 && play["recovery.max"] == 3.26)
    }

    @Test func overlappingOutagesLastUntilTheLastEnds() throws {
        let play = try play("at: 10s, for: 5s, who: app.0, do: offline", "at: 12s, for: 8s, who: app.0, do: offline")
        #expect(
            play.events("fault").map { "\($0.time) \($0["fault"])" } == ["10.0 offline", "12.0 offline", "20.0 online"])
        #expect(play.outcome.warnings == [])
    }

    @Test(arguments: [
        "for: 3s, who: app.0, do: partition, from: hub", "for: 3s, who: hub, do: partition, from: app.0, one_way: true",
        "for: 3s, who: app.0, do: partition",
    ])
    func aPartitionCutsOnlyItsPairs(fault: String) throws {
        let play = try play("at: 10s, " + fault)
        #expect(disturbed(play) == [10, 11, 12, 13] && disturbed(play, "app.1") == [])
    }

    @Test func aFaultOnANodeThatIsDownForGoodHitsNothing() throws {
        let play = try play(
            "at: 10s, for: 5s, who: hub, do: crash", "at: 12s, who: hub, do: crash", "at: 14s, who: hub, do: crash")
        #expect(play.outcome.faults.map(\.hits) == [1, 1, 0] && play.events("started").isEmpty)
    }

    @Test func aOneWayPartitionLetsTheOtherWayThrough() throws {
        let play = try play("at: 10s, for: 1s, who: app.0, do: partition, from: hub, one_way: true")
        #expect(disturbed(play) == [] && play["retransmits"]! > 0)
    }

    @Test func healingCanBePartial() throws {
        let play = try play(
            "at: 10s, who: hub, do: partition, from: app", "at: 11s, who: app.0, do: heal", "at: 13s, do: heal")
        #expect(disturbed(play) == [10] && disturbed(play, "app.1") == [10, 11, 12, 13])
    }

    @Test func degradationsStackAndComeOffInAnyOrder() throws {
        let play = try play(
            "at: 10s, for: 2s, who: app.0, do: degrade, latency: 50ms",
            "at: 11s, for: 2s, who: app.0, do: degrade, down: {latency: 80ms}")
        #expect(
            play.events("message", of: "app.0").map(\.time).filter { (10..<14).contains($0) } == [
                10.55, 11.58, 12.58, 13.51,
            ])
    }

    @Test(arguments: ["up", "down"]) func aBacklogLeavesAtTheRateOfTheMoment(direction: String) throws {
        let play = try play("at: 10s, for: 1s, who: app.0, do: degrade, \(direction): {bandwidth: 8bit}")
        #expect(
            disturbed(play) == (direction == "up" ? [] : [10]) && play["latency.max"]! <= 0.51
                && play["queue.max"]! < 500)
    }

    @Test func aCrashDoesNotEndAnOutage() throws {
        #expect(try play("at: 10s, who: hub, do: crash", "at: 20s, who: app, do: restart")["recovery.p50"] == .infinity)
    }

    @Test func aFrozenNodeCatchesUpAndItsStepsAreLateFromWhenTheyWereDue() throws {
        let play = try play("at: 10s, for: 3s, who: api, do: freeze")
        #expect(disturbed(play) == [10, 11, 12] && play["missed"] == 0 && play["latency.max"] == 2.51)
    }

    @Test func aRestartedNodeRepeatsItsStandingSteps() throws {
        let play = try play(
            "at: 1s, for: 2s, who: app.0, do: subscribe, channel: gone", "at: 10s, for: 3s, who: app.0, do: crash",
            "at: 11s, who: app.0, do: subscribe, channel: meanwhile",
            "at: 11s, who: app.0, do: publish, channel: room, event: client-e")
        #expect(play.events("started").map(\.time) == [13] && play.events("error").map { $0["code"] } == ["crashed"])
        #expect(
            play.events("subscription_succeeded").filter { $0.time > 13 }.map { $0["channel"] } == [
                "room", "meanwhile",
            ])
        #expect(disturbed(play) == [10, 11, 12] && play["missed"] == 0 && play["recovery.max"] == 3.06)
    }

    @Test(arguments: ["crash, for: 1s", "restart"]) func resumeFalseLeavesTheNodeIdle(fault: String) throws {
        let play = try play("at: 10s, who: app.0, resume: false, do: \(fault)")
        #expect(play.events("started").count == 1 && play["connected"] == 1 && play["missed"] == 0)
    }

    @Test func aSkewedClockSpoilsSignatures() throws {
        let play = try play(
            "at: 5s, for: 2s, who: api, do: skew, by: 9m", "at: 10s, for: 3s, who: api, do: skew, by: -11m")
        #expect(disturbed(play) == [10, 11, 12] && play.events("error").map { $0["code"] } == ["401", "401", "401"])
        #expect(play["published.failed"] == 3 && play["missed"] == 0)
    }

    @Test(arguments: ["disconnect", "offline, noticed: true", "crash"]) func churnEndsWithEveryoneBack(exit: String)
        throws
    {
        let play = try play("at: 1s, until: 91s, who: app, do: churn, stay: 2s, away: 1s, leave: \(exit)")
        let departures = play.outcome.faults[0].hits
        #expect((45...75).contains(departures) && play.events("started").count == departures)
        #expect(play["connected"] == 2 && play.events("state").allSatisfy { $0.time < 92 })
    }
}
