import TestSupport
import Testing

struct ForwardingTests {
    static let late = [
        "who: p.0-1, do: start", broadcast, "at: 20s, who: p.0, do: stop", "at: 40s, who: p.2, do: start",
    ]
    /// p.1 meets p.2 without p.0, and then p.2 meets p.0.
    static let ring = [start, "at: 1s, who: p.0, do: partition, from: p.2, for: 20s", broadcast]

    @Test(
        arguments: [
            ("hops_limit: 3", 20, 6, [start, broadcast], "delivered", 5, 3),
            ("ttl: 29s", 20, 3, late, "delivered", 2, 1), ("sharing_time: 29s", 20, 3, late, "delivered", 2, 1),
            ("maximum_propagation: 1", 1, 5, [start, broadcast], "transmissions.max", 4, 1),
            ("track_list_limit: 1", 1, 3, ring, "transmissions", 3, 4),
        ] as [(String, Int, Int, [String], String, Double, Double)])
    func eachLimitAloneChangesTheOutcome(story: (String, Int, Int, [String], String, Double, Double)) throws {
        let (option, spacing, count, steps, metric, usual, limited) = story
        let values = try ["", option].map { try play(line(count, $0, spacing: spacing), steps)[metric] }
        #expect(values == [usual, limited])
    }

    @Test func timeToLiveRunsFromCreationAndSharingTimeFromArrival() throws {
        let steps = ["who: p.0, do: start", broadcast, "at: 25s, who: p.1, do: start", "at: 40s, who: p.2, do: start"]
        let plays = try ["ttl: 20s", "sharing_time: 20s"].map { try play(line(3, $0), for: "70s", steps) }
        #expect(
            plays.map { $0.events("dropped").map { "\($0["cause"]) \($0.time)" } } == [
                ["ttl 30.0", "ttl 30.0"], ["sharing_time 30.0", "sharing_time 45.0", "sharing_time 60.0"],
            ])
    }

    @Test(arguments: [
        ("standard", "classic", 15_000, "sharing_time"), ("high_density_network", "classic", 3600, "ttl"),
        ("sparse_network", "classic", 10_000, "sharing_time"), ("long_reach", "classic", 15_000, "sharing_time"),
        ("short_reach", "classic", 1800, "ttl"), ("standard", "revised", 8000, "sharing_time"),
        ("high_density_network", "revised", 1800, "ttl"),
        ("sparse_network", "revised", 5000, "sharing_time"), ("long_reach", "revised", 10_000, "sharing_time"),
        ("short_reach", "revised", 900, "ttl"), ("real_time", "revised", 300, "ttl"),
    ])
    func aProfileHoldsAMessageForItsTime(profile: String, table: String, seconds: Double, cause: String) throws {
        let play = try play(line(1, "profile: \(profile), profile_table: \(table)"), for: "1d", [start, broadcast])
        #expect(play.events("dropped").map { "\($0["cause"]) \($0.time - 10)" } == ["\(cause) \(seconds)"])
    }

    @Test func theAddresseeIsServedFirstAndRelaysNothing() throws {
        _ = try play(
            line(5, "maximum_propagation: 1", spacing: 1), [start, "at: 1s, who: p.0, do: send, to: p.3, data: x"],
            expect: ["delivered == 1", "transmissions == 1", "drops.propagation == 1"])
        _ = try play(
            line(4), [start, "at: 1s, who: p.0, do: send, to: p.2, data: x"],
            expect: ["transmissions == 2", "hops.max == 2"])
    }

    @Test func aMessageSaysWhoSentItAndHow() throws {
        let play = try play(
            line(2),
            [start]
                + ["p2p, to: p.1", "mesh, user: u1", "broadcast"].map {
                    "at: 1s, who: p.0, do: send, data: x, mode: " + $0
                }, expect: ["delivered == 3", "published.acked == 1"])
        #expect(play.events("message").map { "\($0["mode"]) \($0["from"])" } == ["p2p u0", "mesh u0", "broadcast u0"])
        let ids = ["queued", "did_send_message", "message"].map { play.events($0).map { $0["id"] } }
        #expect(ids[0] == ids[1] && ids[0] == ids[2])
    }

    @Test func p2pSucceedsOnlyOnceTheOtherProcessHasIt() throws {
        let steps = [
            start, "at: 5s, who: p.1, do: freeze, for: 10s", "at: 6s, who: p.0, do: send, mode: p2p, to: p.1, data: x",
        ]
        #expect(try play(line(2), steps).events("did_send_message").map(\.time) == [15])
        let crashed = try play(
            line(2), world: "radio: ble", steps + ["at: 7s, who: p.1, do: crash"],
            expect: ["delivered == 0", "missed == 0"])
        #expect(crashed.refusals("p.0") == ["sending_message peerIsNotConnected"])
    }

    @Test func theStoreAndTheIdsSurviveACrash() throws {
        _ = try play(
            line(3),
            ["who: p.0-1, do: start", broadcast, "at: 20s, who: p.0-1, do: restart", "at: 30s, who: p.2, do: start"],
            expect: ["delivered == 2", "duplicated == 0", "drops.duplicate == 1"])
    }

    @Test(arguments: ["mesh, to: p.1", "broadcast"]) func whatACrashLostBeforeItWasReadIsOfferedAgain(mode: String)
        throws
    {
        _ = try play(
            line(2),
            [
                start, "at: 5s, who: p.1, do: freeze", broadcast + ", mode: " + mode, "at: 15s, who: p.1, do: restart",
                "at: 20s, who: p.1, do: reset",
            ],
            expect: ["delivered == 1", "transmissions == 2"])
    }

    @Test func aTransferThatIsCutIsTriedAgain() throws {
        _ = try play(
            line(2, "maximum_propagation: 1"), world: "ble: {mtu: 23}",
            [start, "at: 10s, who: p.0, do: send, size: 2KiB", "at: 10200ms, who: p.1, do: offline, for: 10s"],
            expect: ["{at: 20s, check: delivered == 0}", "delivered == 1", "drops.link == 1", "transmissions == 2"])
    }

    @Test func aPhoneWhoseClockIsAheadTakesMessagesForExpired() throws {
        _ = try play(
            line(3, "ttl: 1h"), [start, "who: p.1, do: skew, by: 2h", broadcast],
            expect: ["delivered == 0", "{who: p.1, check: drops.ttl == 1}"])
    }

    @Test func idsAreForgottenOnceNoCopyCanCome() throws {
        _ = try play(
            line(3, "ttl: 5s", spacing: 1), for: "5m", [start, "every: 1s, times: 250, who: p.0, do: send, size: 9B"],
            expect: ["delivered == 500", "duplicated == 0"])
    }
}
