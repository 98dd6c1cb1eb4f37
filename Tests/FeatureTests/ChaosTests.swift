import SquallCore
import SquallKit
import SquallModel
import SquallScenario
import SquallWorkers
import TestSupport
import Testing

struct ChaosTests {
    static func scenario(_ chaos: String, own: String = "") -> String {
        """
        protocol: migratorydata
        duration: 10m
        nodes: {hub: {role: server, count: 3}, app: {role: client, count: 4}}
        timeline: [{who: app, do: connect}, \(own)]
        chaos: {\(chaos)}
        """
    }

    /// For each of some seeds, its faults with all the time in which each may be in force.
    func faults(_ text: String) throws -> [[(step: Step, node: Int, period: Range<Instant>)]] {
        try (1...60).map { seed in
            try #require(load(text, seed: seed).plan).steps.filter { $0.fault != nil }.map { step in
                var start = step.trigger?.window ?? .start..<Instant.start
                if case .at(let time) = step.timing.start { start = time..<time.next }
                return (
                    step, step.who.sample.candidates[0].index,
                    start.lowerBound..<start.upperBound + (step.timing.hold?.sample ?? .zero)
                )
            }
        }
    }

    @Test func faultsKeepToWhatIsAsked() throws {
        let seeds = try faults(
            Self.scenario("faults: [crash, freeze], who: app, rate: 3/m, at_once: 2, for: 20s, settle: 4m"))
        let all = seeds.joined()
        #expect(
            all.allSatisfy {
                $0.node >= 3 && $0.period.upperBound <= Instant(.seconds(360))
                    && $0.step.timing.hold!.sample <= .seconds(20)
            })
        // 18 are drawn for each seed, and some go beyond a limit.
        #expect((60 * 12...60 * 18).contains(all.count))
        #expect(Set(seeds.map { Set($0.map { $0.step.fault?.kind }) }) == [[.crash], [.freeze], [.crash, .freeze]])
        #expect(
            seeds.flatMap { faults in faults.map { one in faults.count { $0.period.contains(one.period.lowerBound) } } }
                .max() == 2)
    }

    @Test func membersAreStruckOneAtATimeAndNotBesideTheScenariosOwnFault() throws {
        let seeds = try faults(Self.scenario("rate: 6/m", own: "{at: 200s, who: hub.1, do: crash, for: 50s}"))
        for faults in seeds {
            let periods = faults.filter { $0.node < 3 }.map(\.period).sorted { $0.lowerBound < $1.lowerBound }
            #expect(zip(periods, periods.dropFirst()).allSatisfy { $1.lowerBound - $0.upperBound >= .seconds(30) })
        }
        #expect(seeds.joined().count { $0.node < 3 } > 120)
    }

    @Test(arguments: Squall.protocols.indices) func everyMomentIsAnEventOfItsRole(index: Int) throws {
        let description = Squall.protocols[index]
        let plan = try text(of: "Explore/\(description.name).yaml")
        let aims = try faults(plan).joined().filter(\.step.isDrawn).compactMap(\.step.trigger?.pattern)
        #expect(
            Set(aims.map { "\($0.type.name) \($0.conditions.map(\.choices))" }).count
                == description.faultProfile.moments.count)
    }

    @Test func aSeedsFaultsWrittenAsStepsGiveTheSameRun() throws {
        let text = Self.scenario("settle: 5s", own: "{rate: 2/m, who: 1 of app, do: publish, subject: /a, size: 9B}")
            .replacing("10m", with: "40s")
        let document = try ScenarioDocument(text: text, files: [:])
        for seed: UInt64 in 1...3 {
            let plain = try load(document.unfolded(seed: seed, Squall.protocols).text)
            #expect(
                plain.plan?.steps.contains(where: \.isDrawn) == false
                    && plain.plan?.expectations.map(\.text) == ["unrecovered == 0"])
            #expect(try RunResult(plain).digest == RunResult(load(text, seed: seed)).digest)
        }
    }

    @Test func aTriggerCountsOnlyTheEventsInItsWindow() throws {
        let run = try Play(
            sketch(
                "eventflit", "hub: {role: server}, app: {role: client, link: lan}", for: "10s",
                [
                    "who: app, do: connect", "at: 1s, every: 1s, who: hub, do: reset",
                    "when: {event: state, where: {to: connected}, between: [3s, 8s], nth: 2}, who: app, do: skew, by: 1s",
                ], expect: ["{at: 4000500us, check: unrecovered == 1}", "{at: 4500ms, check: unrecovered == 0}"]))
        #expect(run.failures == [] && run.events("fault", where: ["fault": "skew"]).map { Int($0.time) } == [4])
    }

    @Test(arguments: [
        ("faults: [restart]", "unknown fault for chaos 'restart'"), ("faults: []", "names no fault"),
        ("settle: 10m", "no time for faults"),
        ("rate: 100/s", "over 10,000 faults"), ("atonce: 1", "did you mean 'at_once'?"),
        ("who: hb", "did you mean 'hub'?"),
    ])
    func aMistakeIsNamed(chaos: String, message: String) throws {
        let messages = try load(Self.scenario(chaos)).diagnostics.map(\.message)
        #expect(messages.count == 1 && messages[0].contains(message), "\(messages)")
    }
}
