import SquallCore
import TestSupport
import Testing

struct TimelineTests {
    /// Every node is connected and in `room` from the start, over ideal links.
    func play(_ steps: String..., apps: Int = 4, more: String = "", seed: UInt64? = nil) throws -> Play {
        let timeline = (["who: app, do: connect", "who: app, do: subscribe, channel: room"] + steps).map {
            "  - {\($0)}\n"
        }.joined()
        return try Play(
            "duration: 100s\nnodes:\n  hub: {role: server}\n  api: {role: backend}\n  app: {role: client, count: \(apps)}\n\(more)\ntimeline:\n\(timeline)",
            seed: seed)
    }

    func joins(_ play: Play) -> [String] {
        play.events("subscription_succeeded").filter { $0["channel"] != "room" }.map {
            "\($0.time) \($0.node) \($0["channel"])"
        }
    }

    let publish = "who: api, do: publish, channel: room, event: e"

    @Test func overSpreadsNodesAndEveryRepeatsThem() throws {
        let play = try play("at: 10s, over: 2s, every: 5s, times: 2, who: app.2-3, do: subscribe, channel: c$index-$n")
        #expect(joins(play) == ["10.0 app.2 c2-0", "11.0 app.3 c3-0", "15.0 app.2 c2-1", "16.0 app.3 c3-1"])
    }

    @Test func repetitionsStopBeforeUntilAndAtTheEnd() throws {
        #expect(try play("at: 10s, every: 10s, until: 40s, \(publish), size: 9B")["published"] == 3)
        #expect(try play("at: 10s, every: 10s, times: 99, \(publish), size: 9B")["published"] == 10)
        #expect(try play("at: 10s, every: 10s, \(publish), size: 9B")["published"] == 9)
    }

    @Test func stepsAtOneInstantRunInFileOrder() throws {
        let play = try play(
            "at: 1s, every: 4s, times: 2, \(publish), data: a$n", "at: 5s, \(publish), data: b",
            "at: 5s, \(publish), size: 4B", apps: 1)
        #expect(play.events("message").map { $0["data"] } == ["a0", "a1", "b", "0   "])
    }

    @Test func aRateIsPoissonForEachNodeAndAddingANodeChangesNoOther() throws {
        func times(apps: Int) throws -> [Double] {
            try play("rate: 4/s, who: app, do: subscribe, channel: c$n", apps: apps).events(
                "subscription_succeeded", of: "app.1"
            ).map(\.time)
        }
        let few = try times(apps: 2)
        let gaps = zip(few.dropFirst(), few).map(-)
        #expect(abs(Double(few.count) - 400) < 60)
        #expect(abs(Double(gaps.count { $0 > 0.25 }) / Double(gaps.count) - 0.368) < 0.07)
        #expect(try times(apps: 3) == few)
    }

    @Test func aShareIsDrawnAfreshAndOtherStepsDoNotDisturbIt() throws {
        let step = "at: 1s, every: 1s, times: 20, who: 25% of app, do: subscribe, channel: c$n"
        let drawn = joins(try play(step))
        #expect(drawn.count == 20 && Set(drawn.map { $0.split(separator: " ")[1] }).count == 4)
        #expect(joins(try play("at: 1s, every: 1s, who: 2 of app, do: skew, by: 1s", step)) == drawn)
        #expect(joins(try play(step, seed: 2)) != drawn)
    }

    @Test func forUndoesAnAction() throws {
        let play = try play(
            "at: 10s, for: 5s, who: app.0, do: unsubscribe, channel: room",
            "at: 8500ms, every: 1s, times: 10, \(publish), size: 9B")
        #expect(play.events("message", of: "app.0").map(\.time) == [8.5, 9.5, 15.5, 16.5, 17.5] && play["missed"] == 0)
    }

    @Test func eachNodeReactsToItsOwnEvents() throws {
        let play = try play(
            "at: 1s, every: 1s, times: 3, \(publish), data: {k: v$n}",
            "when: {event: message, nth: 2}, after: $(index + 1)s, who: app.0-1, do: subscribe, channel: $event.data.k")
        #expect(joins(play) == ["3.0 app.0 v1", "4.0 app.1 v1"])
    }

    @Test func aTriggerCanActOnOthersAndNameItsCause() throws {
        let play = try play(
            "at: 5s, over: 4s, who: app.0-1, do: disconnect",
            "when: {who: app, event: state, where: {to: disconnected}}, \(publish), data: $n $node was $event.from")
        #expect(
            play.events("message", of: "app.3").map { $0["data"] } == [
                "0 app.0 was disconnecting", "1 app.1 was disconnecting",
            ])
    }

    @Test func aFaultActsBeforeTheMessageThatTriggersItGoesOn() throws {
        let play = try play(
            "at: 1s, every: 1s, times: 2, \(publish), size: 9B",
            "when: {who: hub, event: sent, where: {type: publish_ack}, nth: 1}, who: api, do: reset")
        #expect([play["published.failed"], play["published.acked"], play["delivered"]] == [1, 1, 8])
    }

    @Test(arguments: [("crash", 1.0), ("freeze, for: 5s", 4.0)]) func aServerCanBeStoppedInTheMiddleOfABroadcast(
        fault: String, delivered: Double
    ) throws {
        let play = try play(
            "at: 1s, \(publish), size: 9B", "when: {event: sent, where: {type: event}, nth: 2}, who: hub, do: \(fault)")
        #expect(play.events("message").count { $0.time == 1 } == 1 && play["delivered"] == delivered)
    }

    @Test func aRunThatIsStuckAtOneInstantNamesTheNode() throws {
        let text =
            "protocol: eventflit\nduration: 9s\nnodes: {hub: {role: server}}\ntimeline:\n  - {at: 2s, who: hub, do: restart}\n  - {when: {event: started}, who: hub, do: restart}"
        #expect(
            try outcome(of: text).interruption?.message.hasPrefix("the run is stuck at 2s: 'hub' keeps working") == true
        )
    }

    @Test func aValueThatGoesWrongDuringTheRunStopsItWithItsPlace() throws {
        #expect(
            try play("rate: 1/s, \(publish), size: $(3 - n)B").failures == [
                "test.yaml:11:71: '-1B' is not between 0B and 64MiB"
            ])
    }

    @Test func stepsThatDidNothingGetAWarning() throws {
        let play = try play(
            "at: 9s, who: api, do: reset", "at: 9s, for: 1s, who: app, do: offline",
            "when: {event: error}, who: app, do: connect")
        #expect(play.outcome.warnings.map(\.position.line) == [11, 12, 13])
    }
}
