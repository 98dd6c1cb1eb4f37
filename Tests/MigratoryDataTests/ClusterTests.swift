import TestSupport
import Testing

struct ClusterTests {
    let ticks = [
        "who: [feed, app], do: connect", "who: app, do: subscribe, subject: /a",
        "at: 1s, every: 1s, until: 18s, who: feed, do: publish, subject: /a, data: $n",
    ]

    @Test(arguments: [1, 2, 3, 4, 5, 7], ["standard", "guaranteed"])
    func aHealthyClusterServesWithinTwoSecondsAndFailsNoPublish(size: Int, delivery: String) throws {
        let play = try play(
            "hub: {role: server, count: \(size), link: {latency: $(5 + index * 8)ms}, options: {delivery: \(delivery)}}, app: {role: client, count: 6}",
            for: "5s",
            ["who: app, do: connect", "every: 250ms, times: 12, who: app, do: publish, subject: /$n, size: 9B"],
            expect: ["published.acked == 72", "{at: 2s, check: connected == 6}"])
        let counts = Dictionary(grouping: play.events("elected"), by: \.node).values.map(\.count)
        #expect(
            counts.reduce(0, +) == 15 && counts.count == (delivery == "standard" ? size : min(size, size < 5 ? 3 : 5)))
    }

    /// The coordinator dies with its commit unsent, and the only other copy is not with its successor.
    @Test func aNewCoordinatorTakesOverTheOldEpochsTail() throws {
        let text = scenario(
            "hub: {role: server, count: 3, link: lan, defects: [$defect], options: {delivery: guaranteed, subject_groups: 1}}, "
                + client("feed", "servers: hub.0") + client("app", "servers: hub.1"),
            [
                "who: [feed, app], do: connect", "who: app, do: subscribe, subject: /a",
                "at: 900ms, who: hub.0, do: partition, from: hub.1",
                "at: 1s, who: feed, do: publish, subject: /a, data: x",
                "when: {who: hub.0, event: sent, where: {type: commit}, nth: 3}, after: 0s, who: hub.0, do: partition, from: hub",
                "at: 10s, who: feed, do: set_servers, servers: hub.2",
                "at: 10s, who: feed, do: pause, for: 1s", "at: 12s, who: feed, do: publish, subject: /a, data: y",
            ])
        let sound = try Play(text + "\nparams: {defect: none}")
        #expect(sound.failures == [] && sound.statuses("feed", "PUBLISH") == ["PUBLISH_OK 1", "PUBLISH_OK 2"])
        #expect(
            sound.events("message").map { [$0["data"], $0["epoch"], $0["seq"]] } == [
                ["x", "1", "0"], ["y", "2", "0"],
            ])
        #expect(
            try outcome(of: text + "\nparams: {defect: no_handover}").broken.contains("migratorydata.cluster.hand-over")
        )
    }

    @Test func aClientThatIsAheadOfItsNewMemberWaitsForIt() throws {
        let play = try play(
            hub(3) + client("feed", "servers: hub.0") + client("app", "servers: hub.0"),
            ticks + [
                "at: 2500ms, who: hub.2, do: partition, from: hub, for: 4s",
                "at: 4500ms, who: app, do: set_servers, servers: hub.2", "at: 4500ms, who: app, do: pause, for: 1ms",
            ],
            expect: ["missed == 0", "duplicated == 0"])
        #expect(play.statuses("app", "DATA") == ["DATA_SYNC /a"])
    }

    @Test(arguments: ["up", "down"]) func aMemberWhoseLinkIsBackedUpDoesNotHoldUpTheOthers(direction: String) throws {
        let play = try play(
            hub(3) + client("feed", "servers: hub.0"),
            [
                "who: feed, do: connect",
                "at: 1s, every: 100ms, who: feed, do: publish, subject: /$(n % 9), size: 5KiB",
                "at: 1s, who: hub.2, do: degrade, \(direction): {bandwidth: 50kbit}",
            ],
            expect: ["published.failed == 0"])
        #expect(play.times("hub.0", "fenced").isEmpty && play.times("hub.1", "fenced").isEmpty)
        #expect(direction == "up" || play.times("hub.2", "fenced").count == 1)
    }

    @Test(arguments: ["100ms", "150ms", "250ms", "340ms"]) func membersThatAreFarApartSettleDown(latency: String) throws
    {
        let play = try play(
            "hub: {role: server, count: 3, link: {latency: \(latency)}, options: {delivery: guaranteed}}, "
                + client("feed"),
            for: "60s",
            [
                "at: 15s, who: feed, do: connect",
                "at: 20s, every: 1s, times: 30, who: feed, do: publish, subject: /$n, data: x",
            ],
            expect: ["published.acked == 30", "{who: hub, between: [15s, 60s], event: elected, count: 0}"])
        #expect(latency != "100ms" || play.events("state", where: ["to": "fenced"]).isEmpty)
    }

    @Test func whatWaitedInAFrozenMemberDoesNotComeAfterLaterMessages() throws {
        _ = try play(
            hub(3) + client("feed", "servers: [100 hub.0, 0 hub.1]") + client("app", "servers: hub.2"), for: "50s",
            [
                "who: [feed, app], do: connect", "who: app, do: subscribe, subject: /a",
                "at: 2s, every: 1s, times: 40, who: feed, do: publish, subject: /a, data: m$n",
                "at: 5500ms, who: hub.0, do: freeze, for: 25s", "at: 18s, who: feed, do: reset",
            ],
            expect: ["reordered == 0", "delivered > 20"])
    }

    @Test func eachUnansweredPublishFailsAtItsOwnDeadline() throws {
        _ = try play(
            hub() + client("feed", "publish_timeout: 5s"), for: "12s",
            [
                "who: feed, do: connect", "at: 2500ms, who: hub, do: freeze",
                "at: 1s, every: 1s, times: 5, who: feed, do: publish, subject: /a, size: 10B",
            ],
            expect: ["published.acked == 2"]
                + [("7999ms", 0), ("8s", 1), ("9s", 2), ("10s", 3)].map {
                    "{at: \($0), check: published.failed == \($1)}"
                })
    }

    @Test func aPublishIsNotSentAgainOnceItsReceiptMayBeGone() throws {
        _ = try play(
            hub() + client("feed", "publish_timeout: 10m, reconnect_max_delay: 5s") + client("app"), for: "4m",
            [
                "who: [feed, app], do: connect", "who: app, do: subscribe, subject: /a",
                "at: 1s, who: hub, do: partition, from: feed, one_way: true, for: 200s",
                "at: 2s, who: feed, do: publish, subject: /a, data: x",
            ],
            expect: ["delivered == 1", "duplicated == 0", "published.failed == 1"])
    }

    @Test(arguments: ["hub", "hub.0-1"]) func aMajorityThatRestartsOwnsUpToWhatItMayHaveLost(victims: String) throws {
        let play = try play(
            hub(3) + client("feed", "servers: hub.2") + client("app", "servers: hub.2"),
            ticks + ["at: 5500ms, who: \(victims), do: restart"], expect: ["duplicated == 0"])
        #expect(play.statuses("app", "DATA") == ["DATA_RESYNC /a"] && play.messages("app").last == "UPDATE 16")
    }

    @Test func aMajorityThatWasOnlyCutOffLosesNothing() throws {
        let play = try play(
            hub(3) + client("feed", "reconnect_max_delay: 1s") + client("app"), for: "50s",
            ticks + [
                "at: 5500ms, who: hub, do: partition, from: hub, for: 10s",
                "at: 48s, who: feed, do: publish, subject: /a, data: end",
            ],
            expect: ["missed == 0", "{between: [6s, 15s], check: published.acked == 0}", "published.failed > 0"])
        #expect(play.statuses("app", "DATA") == ["DATA_SYNC /a"] && play.messages("app").last == "UPDATE end")
    }

    @Test func aStandardClusterWorksWhileOneMemberLivesAndRecoversOnlyTheSnapshot() throws {
        let play = try play(
            "hub: {role: server, count: 3, link: lan}, " + client("feed", "servers: hub.2")
                + client("app", "servers: hub.2"),
            ticks + [
                "at: 2500ms, who: hub.0-1, do: crash", "at: 3500ms, who: app, do: pause, for: 13s",
                "at: 17500ms, who: app, do: pause, for: 1s",
            ], expect: ["published.acked == 17"])
        #expect(
            play.messages("app") == ["UPDATE 0", "UPDATE 1", "UPDATE 2", "SNAPSHOT 15", "UPDATE 16"]
                && play.statuses("app", "DATA") == ["DATA_RESYNC /a", "DATA_RESYNC /a"])
    }

    @Test func theSidesOfASplitStandardClusterBothGoOnAndThenShareTheirSnapshots() throws {
        let play = try play(
            "hub: {role: server, count: 2, link: lan}, side: {role: client, count: 2, options: {servers: hub.$index}}",
            [
                "who: side, do: connect", "at: 1s, who: hub.0, do: partition, from: hub, for: 10s",
                "at: 8s, who: side, do: publish, subject: /$index, data: $index",
                "at: 18s, who: side, do: subscribe, subject: [/0, /1]",
            ],
            expect: ["published.acked == 2"])
        #expect(
            play.messages("side.0") == ["SNAPSHOT 0", "SNAPSHOT 1"]
                && play.messages("side.1") == play.messages("side.0"))
    }

    @Test func clustersOfDifferentNamesShareNothing() throws {
        let play = try play(
            hub(4, "cluster: c$(index // 2)") + client("feed", "servers: hub.0") + client("app", "servers: hub.1"),
            ticks + [
                "at: 2500ms, who: app, do: set_servers, servers: hub.3", "at: 2500ms, who: app, do: pause, for: 1ms",
            ])
        #expect(play.messages("app") == ["UPDATE 0", "UPDATE 1"] && play.statuses("app", "DATA") == ["DATA_RESYNC /a"])
    }

    /// Only a group's first and last members are compared when the scenario is read.
    @Test func membersWhoseOptionsDifferSaySo() throws {
        let play = try play("hub: {role: server, count: 3, options: {subject_groups: $(1 + index % 2)}}", [])
        let errors = play.events("error", where: ["code": "cluster_mismatch"])
        #expect(errors.first?["message"].contains("another subject_groups") == true)
    }

    @Test func aPublishThatSleptInAFrozenMemberIsNotTakenASecondTime() throws {
        let play = try play(
            hub(3) + client("feed", #"servers: [hub.0, "0 hub.1"], publish_timeout: 1m"#)
                + client("app", "servers: hub.2"), for: "5m",
            [
                "who: [feed, app], do: connect", "who: app, do: subscribe, subject: /a",
                "at: 1s, who: hub.0, do: freeze, for: 4m", "at: 2s, who: feed, do: publish, subject: /a, data: x",
            ])
        #expect(play.messages("app") == ["UPDATE x"] && play.statuses("feed", "PUBLISH") == ["PUBLISH_OK 1"])
    }

    /// Each grant brings a long tail over a slow link, and takes longer than a rival waits.
    @Test func slowGrantsDoNotKeepBiddersUnseatingEachOther() throws {
        _ = try play(
            "hub: {role: server, count: 3, link: {latency: 5ms, bandwidth: 1Mbit}, options: {delivery: guaranteed, subject_groups: 1}}, feed: {role: client, options: {servers: hub.0, reconnect_max_delay: 2s}}",
            for: "70s",
            [
                "who: feed, do: connect",
                "at: 1s, every: 1ms, times: 12, who: feed, do: publish, subject: /a, size: 40KiB",
                "when: {who: hub.0, event: sent, where: {type: commit}, nth: 3}, after: 0s, who: hub, do: reset",
                "at: 65s, who: feed, do: publish, subject: /a, data: x",
            ],
            expect: ["{between: [65s, 70s], check: published.acked == 1}"])
    }
}
