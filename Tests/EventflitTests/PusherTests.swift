import SquallCore
import TestSupport
import Testing

/// What Pusher's documentation says of its service, where a server could as well have done otherwise.
struct PusherTests {
    func play(hub: String = "", nodes: String, for duration: String = "20s", _ steps: [String]) throws -> Play {
        let all = "hub: {role: server, options: {dialect: pusher, \(hub)}}, api: {role: backend}, \(nodes)"
        return try Play(sketch("eventflit", all, for: duration, steps, expect: []))
    }

    @Test func anEmptyCacheIsReportedOnceUntilItIsFilledOrVacated() throws {
        let play = try play(
            hub: "webhooks: true", nodes: "app: {role: client, count: 5}, late: {role: client}", for: "40m",
            [
                "who: [app, late], do: connect", "at: 1s, over: 5s, who: app, do: subscribe, channel: cache-a",
                "at: 10s, who: api, do: publish, channel: cache-a, event: e, data: x",
                "at: 2000s, for: 10s, who: late, do: subscribe, channel: cache-a",
                "at: 2020s, for: 10s, who: late, do: subscribe, channel: cache-a",
                "at: 2040s, who: app, do: unsubscribe, channel: cache-a",
                "at: 2050s, who: late, do: subscribe, channel: cache-a",
            ])
        #expect(play.events("webhook", where: ["name": "cache_miss"]).map(\.time) == [1, 2000, 2050])
        #expect(play.events("cache_miss").count == 8 && play.failures == [])
    }

    @Test(arguments: [
        ("name=e&data=x%20y&channel=a", "", 200, ["a x y"]),
        ("name=e&data=x&channels[]=b&channels%5B%5D=a", "", 200, ["b x", "a x"]),
        ("name=e&data=x&channel=a", "{data: z, channel: b}", 200, ["b z"]),
        ("socket_id=nonsense", "{name: e, channels: [a], data: x}", 400, []),
        ("name=e&data=x&channel=a", "not json", 400, []), ("name=e&channel=a", "", 400, []),
        ("name=e&data=%ff&channel=a", "", 400, []), ("auth_version=2.0&name=e&data=x&channel=a", "", 401, []),
    ])
    func aPublishMayHaveParametersInItsQuery(query: String, body: String, status: Int, messages: [String]) throws {
        let play = try play(
            nodes: "app: {role: client}, x: {role: peer}",
            [
                "who: app, do: connect", "who: app, do: subscribe, channel: a", "who: app, do: subscribe, channel: b",
                "at: 1s, who: x, do: request, to: hub, method: POST, path: '/apps/1/events?\(query)', sign: valid"
                    + (body.isEmpty ? "" : ", data: \(body)"),
                "at: 1s, who: x, do: expect, frame: response, code: \(status)",
            ])
        #expect(play.failures == [] && play.events("message").map { "\($0["channel"]) \($0["data"])" } == messages)
    }

    @Test func eachRequestHasItsOwnAttributes() throws {
        let play = try play(
            hub: "subscription_counts: true", nodes: "app: {role: client}",
            [
                "who: api, do: publish, channel: [cache-a, cache-a], event: e, data: x, info: 'cache,subscription_count'",
                "at: 1s, who: api, do: get_channels, info: subscription_count",
            ])
        #expect(play.events("reply").map { $0["data"] } == [#"{"channels":{"cache-a":{"subscription_count":0}}}"#])
        #expect(play.codes("api") == ["400"])
    }

    @Test(arguments: ["do: subscribe, channel: private-a", "do: sign_in"])
    func onlyAuthorizedSocketsCountTowardsTheQuota(authorizing: String) throws {
        let play = try play(
            hub: "connection_quota: 1, auth_deadline: 15s",
            nodes: ["idle", "ann", "ben", "cat", "dan"].map { "\($0): {role: client}" }.joined(separator: ", "),
            [
                "who: [idle, ann, ben], do: connect", "at: 1s, who: ann, \(authorizing)",
                "at: 2s, who: ann, do: subscribe, channel: private-b", "at: 3s, who: ben, \(authorizing)",
                "at: 4s, who: cat, do: connect", "at: 5s, who: ann, do: disconnect", "at: 6s, who: dan, do: connect",
                "at: 7s, who: dan, \(authorizing)",
            ])
        #expect(["idle", "ann", "ben", "cat", "dan"].map(play.codes) == [["4009"], [], ["4004"], ["4004"], []])
        #expect(play["connected"] == 1 && play.failures == [])
    }

    @Test(arguments: [(128, 1), (129, 0)]) func aUsersIDIsCountedInCharacters(length: Int, members: Double) throws {
        let play = try play(
            nodes: "app: {role: client, options: {user_id: \(String(repeating: "語", count: length))}}",
            ["who: app, do: connect", "who: app, do: subscribe, channel: presence-a"])
        #expect(play["members"] == members)
    }

    @Test func aServerPassesOnClientEventsInAnEncryptedChannel() throws {
        let play = try play(
            nodes: "app: {role: client}, x: {role: peer}",
            ["who: app, do: connect", "who: app, do: subscribe, channel: private-encrypted-a"]
                + [
                    "do: open, to: hub, path: '/app/app-key?protocol=4'", "do: expect",
                    "do: send, sign: valid, data: {event: 'pusher:subscribe', data: {channel: private-encrypted-a}}",
                    "do: expect", "do: send, data: {event: client-e, channel: private-encrypted-a, data: sealed}",
                ].map { "at: 1s, who: x, " + $0 })
        #expect(play.events("message").map { $0["data"] } == ["sealed"] && play.failures == [])
    }

    @Test(arguments: [(6, []), (7, ["eventflit.connect.greeting"])])
    func theActivityTimeoutIsOwedFromVersionSeven(version: Int, broken: [String]) throws {
        let steps = [
            "who: c, do: open, to: s, path: '/app/app-key?protocol=\(version)'", "who: s, do: accept",
            #"who: s, do: send, data: {event: "pusher:connection_established", data: '{"socket_id":"1.1"}'}"#,
        ]
        #expect(try Play(DefectTests.scenario("s: {role: peer}, c: {role: peer}", steps)).outcome.broken == broken)
    }

    @Test func aClientThatIgnoresCloseCodesIsToldAndDoesNotFail() throws {
        let outcome = try #require(
            try plans(in: "Conformance/Eventflit/Client", parameters: ["defect": "ignore_close_codes"]).first
        ).outcome
        #expect(outcome.broken == ["eventflit.client.obeys-close-codes"] && outcome.passed)
    }
}
