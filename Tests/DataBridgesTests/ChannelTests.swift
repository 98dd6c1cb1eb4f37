import TestSupport
import Testing

struct ChannelTests {
    let nodes = "hub: {role: router}, api: {role: backend, count: 2}, app: {role: client, count: 3}"

    func play(_ channel: String, _ steps: String...) throws -> Play {
        let play = try DataBridgesTests.play(
            nodes, ["who: app, do: connect", "who: app, do: subscribe, channel: '\(channel)'"] + steps)
        #expect(play.failures == [] && play["duplicated"] == 0)
        return play
    }

    @Test func aPublisherIsOwedItsOwnMessage() throws {
        let play = try play(
            "a", "at: 1s, who: app.0, do: publish, channel: a, event: e", "at: 2s, who: app.0, do: offline",
            "at: 3s, who: app.0, do: publish, channel: a, event: e")
        #expect(play["delivered"] == 3 && play["missed"] == 3)
    }

    @Test func aMessageIsOwedOnlyToThoseThatItIsFor() throws {
        let play = try play(
            "a", "at: 1s, who: app.0-1, do: offline",
            "at: 2s, who: api.0, do: publish, channel: a, event: e, exclude: app.0",
            "at: 3s, every: 1s, times: 2, who: api.0, do: sendmsg, channel: a, event: e, to: app.1-2")
        #expect(play["published"] == 5 && play["delivered"] == 3 && play["missed"] == 3)
        #expect(play["latency.max"] == 0)
    }

    @Test func aBackendWithASystemChannelAndTheWildcardGetsEachMessageOnce() throws {
        let play = try play(
            "sys:a", "who: api, do: subscribe, channel: 'sys:*'", "who: api.0, do: subscribe, channel: 'sys:a'",
            "at: 1s, who: app.0, do: publish, channel: 'sys:a', event: up",
            "at: 2s, who: api.1, do: publish, channel: 'sys:a', event: down",
            "at: 3s, who: api, do: offline", "at: 4s, who: app.0, do: publish, channel: 'sys:a', event: up")
        #expect(
            play.events("message", where: ["name": "up", "from": "app.0"]).map(\.node).sorted() == ["api.0", "api.1"])
        #expect(play["delivered"] == 7 && play["missed"] == 2)
    }

    @Test func aBackendCanLeaveItselfOut() throws {
        let play = try play(
            "a", "who: api, do: subscribe, channel: a",
            "at: 1s, who: api.0, do: publish, channel: a, event: e, exclude: api.0",
            "at: 2s, who: api.0, do: sendmsg, channel: a, event: e, to: api.0")
        #expect(play["delivered"] == 4 && play["missed"] == 0 && play.codes("api.0") == ["INVALID_TARGET"])
    }

    @Test func aChannelThatIsBeingLeftCanBeAskedForAgain() throws {
        let play = try play(
            "prs:a", "at: 1s, who: app.0, do: degrade, latency: 50ms",
            "at: 2s, for: 10ms, who: app.0, do: unsubscribe, channel: 'prs:a'",
            "at: 3s, who: api.0, do: publish, channel: 'prs:a', event: e")
        #expect(play["delivered"] == 3 && play["rosters.wrong"] == 0 && play.events("error").isEmpty)
    }

    @Test func twoSpellingsOfALetterStayTwo() throws {
        let play = try play(
            "a", #"at: 1s, who: api.0, do: publish, channel: a, event: e, data: "\u00e9""#,
            #"at: 2s, who: api.0, do: publish, channel: a, event: e, data: "e\u0301""#)
        #expect(play.events("message", of: "app.0").map { $0["data"].utf8.count } == [2, 3])
    }

    @Test func aRosterIsWrongOnlyForWhatItWasToHaveBeenTold() throws {
        let play = try DataBridgesTests.play(
            nodes,
            [
                "who: app, do: connect", "at: 1s, over: 3s, who: app, do: subscribe, channel: 'prs:a'",
                "at: 5s, for: 2s, who: app.2, do: offline",
                "at: 6s, who: app.0, do: disconnect",
            ],
            expect: [
                "{between: [0s, 6s], check: rosters.wrong == 0}", "{at: 6500ms, check: rosters.wrong == 1}",
                "rosters.wrong == 0", "members == 2",
            ])
        #expect(play.failures == [] && play.events("member_added", of: "app.2").isEmpty)
    }

    @Test func aTokenWithoutPubOnlyListens() throws {
        let play = try DataBridgesTests.play(
            "hub: {role: router}, app: {role: client, options: {token_publish: false}}",
            [
                "who: app, do: connect", "who: app, do: subscribe, channel: 'pvt:a'",
                "who: app, do: connect_channel, channel: 'pvt:b'",
                "at: 1s, who: app, do: publish, channel: 'pvt:a', event: e",
            ])
        #expect(play.failures == [] && play["missed"] == 1 && play.codes("app") == ["ERR_ACCESS_DENIED"])
    }

    @Test func aMembersNameStaysText() throws {
        let play = try DataBridgesTests.play(
            #"hub: {role: router}, api: {role: backend}, app: {role: client, options: {sysid: 'a#"b'}}"#,
            [
                "who: app, do: connect", "who: api, do: subscribe, channel: 'prs:a'",
                "at: 1s, who: app, do: subscribe, channel: 'prs:a'",
            ])
        #expect(play.failures == [] && play.events("member_added").map { $0["member"] } == [#"a_"b"#])
    }

    @Test func onlyThoseWhoAreToldOfMembersMayAskAboutThem() throws {
        let play = try play(
            "prs:a", "at: 1s, who: app.2, do: unsubscribe, channel: 'prs:a'",
            "at: 2s, who: [api.0, app.1-2], do: call, channel: 'prs:a', function: channelMemberList",
            "when: {who: app.0, event: session}, after: 3s, who: api.1, do: call, channel: 'prs:a', function: channelMemberInfo, data: $event.id"
        )
        #expect(play.events("reply", of: "app.1").map { $0["data"].ranges(of: "sessionid").count } == [2])
        #expect(play.events("reply", of: "api.1").map { $0["data"].contains(#""sourcesysid":"app.0""#) } == [true])
        #expect(play.codes("app.2") == ["ERR_ACCESS_DENIED"] && play["calls.ok"] == 3)
    }

    @Test(arguments: ["disconnect", "drop"]) func aClientThatDoesNotReadIsBounded(policy: String) throws {
        let play = try DataBridgesTests.play(
            "hub: {role: router, options: {send_buffer: 16KiB, on_overflow: \(policy)}}, api: {role: backend}, app: {role: client}",
            [
                "who: app, do: connect", "who: app, do: subscribe, channel: a", "at: 1s, for: 3s, who: app, do: freeze",
                "at: 1s, every: 10ms, times: 100, who: api, do: publish, channel: a, event: e, size: 10KiB",
            ], expect: ["overflows > 0", "missed > 40", "connected == 1", "connects == \(policy == "drop" ? 1 : 2)"])
        #expect(play.failures == [])
    }
}
