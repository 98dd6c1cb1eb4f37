import SquallCore
import SquallKit
import SquallModel
import SquallRunner
import TestSupport
import Testing

/// The story of a failed expectation is about what failed it.
struct EvidenceTests {
    func story(of expectation: String, _ steps: [String]) throws -> [StoryEntry] {
        let nodes = "hub: {role: server}, api: {role: backend}, app: {role: client, count: 3, link: {latency: 10ms}}"
        let usual = [
            "who: app, do: connect", "who: app, do: subscribe, channel: news",
            "at: 1s, every: 1s, times: 50, who: api, do: publish, channel: news, event: e, data: $n",
        ]
        let plan = try #require(
            try load(sketch("eventflit", nodes, for: "60s", usual + steps, expect: [expectation])).plan)
        var outcome = plan.outcome
        try outcome.addStories(replaying: plan) {}
        return try #require(outcome.stories[.expectation(0)])
    }

    @Test func aLimitOnLatencyFollowsTheSlowestMessageFromItsPublisher() throws {
        let story = try story(
            of: "latency.max < 100ms", ["at: 9900ms, who: app.1, do: degrade, latency: 150ms, for: 500ms"])
        let evidence = story.filter(\.isEvidence)
        #expect(evidence.map(\.who).distinct == ["api", "api > hub", "hub > app.1", "app.1"])
        #expect(evidence.last?.text.contains("data=9") == true)
        #expect(story.filter { $0.kind != .fault }.compactMap(\.time).allSatisfy { $0 >= Instant(.seconds(10)) })
    }

    @Test func aMissedMessageIsShownLeavingItsPublisher() throws {
        let story = try story(of: "missed == 0", ["at: 20500ms, who: app.0, do: offline, noticed: true, for: 3s"])
        #expect(story.first(where: \.isEvidence).map { [$0.who, $0.time?.description] } == ["api", "21s"])
        #expect(!story.contains { $0.isEvidence && $0.node == "app.0" })
    }

    @Test func aLimitOnRecoveryFollowsTheLongestOutage() throws {
        let outages = [
            "at: 5s, who: app.0, do: offline, noticed: true, for: 9s",
            "at: 30s, who: app.2, do: offline, noticed: true, for: 1s",
        ]
        let story = try story(of: "recovery.max < 5s", outages)
        #expect(Set(story.filter { $0.kind == .event }.map(\.node)) == ["app.0"])
        #expect(story.compactMap(\.time).allSatisfy { Instant(.seconds(5))...Instant(.seconds(29)) ~= $0 })
    }

    @Test func laterChatterDoesNotPushOutTheEventsThatWereCounted() throws {
        let story = try story(of: "{who: app.0, event: subscription_succeeded, count: 2}", [])
        #expect(story.filter(\.isEvidence).map { $0.text.hasPrefix("subscription_succeeded") } == [true])
    }
}
