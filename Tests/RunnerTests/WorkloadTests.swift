import SquallCore
import TestSupport
import Testing

struct WorkloadTests {
    let timeline = TimelineTests()
    let publish = "who: api, do: publish, channel: room, event: e"

    @Test(arguments: [("[0/s, 40/s]", [200.0, 600]), ("[40/s, 0/s]", [600, 200]), ("[20/s, 1200/m]", [400, 400])])
    func aRampSendsTheAreaUnderItsLine(rates: String, halves: [Double]) throws {
        let times = try timeline.play("at: 20s, until: 60s, rate: \(rates), \(publish), size: 9B", apps: 1)
            .events("message").map(\.time)
        #expect(times.allSatisfy { (20..<60).contains($0) })
        for (count, expected) in zip([times.count { $0 < 40 }, times.count { $0 >= 40 }], halves) {
            #expect(abs(Double(count) - expected) < 3.5 * expected.squareRoot())
        }
    }

    @Test func aBurstNumbersEachOfItsCalls() throws {
        let play = try timeline.play("at: 1s, every: 1s, times: 2, burst: 3, \(publish), data: m$n", apps: 1)
        #expect(
            play.events("message").map { "\($0.time) \($0["data"])" } == [
                "1.0 m0", "1.0 m1", "1.0 m2", "2.0 m3", "2.0 m4", "2.0 m5",
            ])
    }

    @Test func eachNodeStepAndSeedDrawsForItselfAndMoreNodesChangeNothing() throws {
        func channels(apps: Int, seed: UInt64) throws -> [String] {
            let step = "who: app, do: subscribe, channel: 'c$(uniform(1, 1000000))'"
            return timeline.joins(try timeline.play(step, step, apps: apps, seed: seed))
        }
        let few = try channels(apps: 3, seed: 1)
        #expect(Set(few.map { $0.split(separator: " ")[2] }).count == 6)
        #expect(try Set(channels(apps: 5, seed: 1)).isSuperset(of: few))
        #expect(try Set(channels(apps: 3, seed: 2)).isDisjoint(with: few))
    }

    @Test func sizesAreDrawnForEachMessage() throws {
        let sizes = try timeline.play("at: 1s, burst: 100, \(publish), size: '$(uniform(100B, 200B))'", apps: 1)
            .events("message").map { $0["data"].count }
        #expect(sizes.count == 100 && sizes.allSatisfy((100...200).contains) && Set(sizes).count > 40)
    }

    @Test func groupsWithTheSameOptionsDrawApart() throws {
        let node = "{role: client, count: 2, options: {user_id: 'u$(uniform(1, 1000000))'}}"
        let play = try Play(
            """
            duration: 5s
            nodes: {hub: {role: server}, api: {role: backend}, a: \(node), b: \(node)}
            timeline: [{who: [a, b], do: connect}, {who: [a, b], do: subscribe, channel: presence-room}]
            """)
        #expect(play["members"] == 4)
    }

    @Test(arguments: [
        ("{at: '$(uniform(1s, 2s))', who: hub, do: reset}", "nothing is drawn here"),
        ("{burst: 2, who: hub, do: reset}", "cannot go with a fault"),
        ("{rate: [0/s, 0/s], who: hub, do: reset}", "this ramp has no rate"),
        ("{rate: [1/s, 2/s, 3/s], who: hub, do: reset}", "expected two values"),
        ("{rate: [1/s, 2/s], when: {event: sent}, who: hub, do: reset}", "cannot go with a ramp"),
    ]) func aWrongWorkloadIsRefused(step: String, cause: String) throws {
        let scenario = try load("protocol: eventflit\nduration: 9s\nnodes: {hub: {role: server}}\ntimeline: [\(step)]")
        #expect(scenario.plan == nil && scenario.diagnostics.contains { $0.message.contains(cause) })
    }
}
