import SquallCore
import SquallModel
import TestSupport
import Testing

@testable import SquallRunner

/// What the timeline keeps for thousands of steps behaves as a plain list of them would.
struct ManyStepsTests {
    @Test(arguments: 1...3 as ClosedRange<UInt64>) func aDegradedLinkHasTheChangesInForce(seed: UInt64) {
        var random = RandomStream(seed: seed)
        var link = DegradedLink(.ideal)
        var changes: [(id: Int, change: LinkChange)] = []
        for id in 1...300 {
            if changes.isEmpty || random.chance(0.55) {
                var change = LinkChange(base: random.chance(0.1) ? Link.profiles[id % 6].value : nil)
                if random.chance(0.5) { change.both.latency = .milliseconds(id) }
                if random.chance(0.3) { change.up.bandwidth = .megabits(Double(id)) }
                if random.chance(0.3) { change.both.trace = Int32(id) }
                link.add(change, id: id, step: id)
                changes.append((id, change))
            } else {
                link.remove(id: changes.remove(at: random.integer(below: changes.count)).id)
            }
            #expect(link.current == changes.reduce(Link.ideal) { $1.change.applied(to: $0) })
            #expect(link.steps == changes.map(\.id))
        }
    }

    @Test(arguments: 1...3 as ClosedRange<UInt64>) func subscriptionsStandUntilEachSubjectIsDropped(seed: UInt64) throws
    {
        let plan = try load(
            "{protocol: migratorydata, duration: 1s, nodes: {hub: {role: server}, app: {role: client}}}")
        let role = try #require(plan.plan).topology.role(of: NodeID(1))
        var random = RandomStream(seed: seed)
        var standing = StandingCalls()
        var lists: [[String]] = []
        var most = 0
        for number in 0..<600 {
            let subjects = (0...random.integer(below: 2)).map { _ in "/s\(random.integer(below: 40))" }
            // The list grows and shrinks in turn, so that it is indexed for a while and then no longer.
            let subscribes = random.chance(number / 150 % 2 == 0 ? 0.8 : 0.1)
            let action = try #require(role.action(named: subscribes ? "subscribe" : "unsubscribe"))
            standing.add(
                Applications.Call(action: action, arguments: Settings(["subject": .texts(subjects)])), in: role)
            lists =
                subscribes
                ? lists.filter { $0 != subjects } + [subjects]
                : lists.map { $0.filter { !subjects.contains($0) } }.filter { !$0.isEmpty }
            most = max(most, lists.count)
            #expect(standing.all.map { $0.arguments.values["subject"] } == lists.map(Value.texts))
        }
        #expect(most > 30 && lists.count < 16)
    }

    @Test func manyTriggersFireInTheOrderOfTheirSteps() throws {
        let triggers =
            (1...6).map { "nth: \(7 - $0)" } + (0..<6).map { "where: {name: e\($0)}" }
            + [
                "where: {data.id: 2.0}", "between: [4s, 6s]", "where: {name: [e0, e5]}",
                "where: {name: e1, channel: b}",
            ]
        let steps = triggers.enumerated().map {
            "  - {when: {event: message, \($1)}, who: app, do: subscribe, channel: t\($0)-$event.name}\n"
        }
        let play = try Play(
            """
            protocol: eventflit
            duration: 10s
            nodes: {hub: {role: server}, api: {role: backend}, app: {role: client}}
            timeline:
              - {who: app, do: connect}
              - {who: app, do: subscribe, channel: a}
              - {at: 1s, every: 1s, times: 6, who: api, do: publish, channel: a, event: e$n, data: {id: $n}}
            \(steps.joined())
            """)
        let fired = [[5, 6, 14], [4, 7], [3, 8, 12], [2, 9, 13], [1, 10, 13], [0, 11, 14]]
        let channels = fired.enumerated().flatMap { number, steps in steps.map { "t\($0)-e\(number)" } }
        #expect(play.events("subscription_succeeded").map { $0["channel"] } == ["a"] + channels)
    }
}
