import SquallCore
import TestSupport
import Testing

/// What distance, bandwidth and the CPU add to a run.
struct CostTests {
    @Test func regionsAddToThePathBetweenThem() throws {
        let play = try Play(
            """
            duration: 2s
            regions: [{between: [r0, r1], latency: 40ms}]
            nodes:
              hub: {role: server, region: r0, link: {latency: 1ms}}
              app: {role: client, count: 3, region: r$index, link: {latency: $(index + 1)ms}}
            timeline: [{who: app, do: connect}]
            """)
        #expect((0..<3).flatMap { play.times("app.\($0)", "connected") } == [0.008, 0.172, 0.016])
    }

    @Test func aBroadcastPaysForEachSendAndQueuesOnItsLink() throws {
        let play = try Play(
            """
            duration: 9s
            nodes:
              hub: {role: server, cpu: {per_message: 10ms, per_send: 1ms}}
              api: {role: backend}
              app: {role: client, count: 3}
              slow: {role: client, link: {down: {bandwidth: 1Mbit, queue: 4KiB}}}
            timeline:
              - {who: [app, slow], do: connect}
              - {who: [app, slow], do: subscribe, channel: room}
              - {at: 1s, who: api, do: publish, channel: room, event: e, size: 9KiB}
            expect: [missed == 0, overflows > 0, overflows == packets.dropped, queue.max > 2KiB, queue.max <= 4KiB]
            """)
        #expect(play.failures == [] && play.events("message").prefix(3).map(\.time) == [1.011, 1.012, 1.013])
    }

    /// Two apps in `room`, with a publish at 5 s.
    func play(hub: String = "", app: String = "", before: String) throws -> Play {
        try Play(
            """
            duration: 9s
            nodes: {hub: {role: server, cpu: {\(hub)}}, api: {role: backend}, app: {role: client, count: 2, cpu: {\(app)}}}
            timeline:
              - {who: app, do: connect}
              - {who: app, do: subscribe, channel: room}
              - {\(before)}
              - {at: 5s, who: api, do: publish, channel: room, event: e}
            """)
    }

    @Test func workStandsStillDuringAFreeze() throws {
        let play = try play(hub: "per_send: 100ms", before: "at: 5050ms, for: 2s, who: hub, do: freeze")
        #expect(play.events("message").map(\.time) == [7.1, 7.2])
    }

    @Test func aBusyClientIsNotOwedWhatFollowsItsUnsubscribe() throws {
        #expect(
            try play(app: "per_send: 1us", before: "at: 5s, who: app.0, do: unsubscribe, channel: room")["missed"] == 0)
    }
}
