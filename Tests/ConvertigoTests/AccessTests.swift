import TestSupport
import Testing

struct AccessTests {
    let pull = call("replicate_pull")
    let push = call("replicate_push")

    func nodes(_ access: String) -> String {
        let documents =
            "[{body: {_id: public}}, {owner: ann, body: {_id: anns}}, {owner: bob, body: {_id: bobs}}, {groups: staff, body: {_id: staffs}}]"
        return hub(
            "session_timeout: 1m, groups: {staff: [ann]}, sequences: {in: {login_as: user}, out: {logout: true}}, "
                + "databases: {db: {access: \(access), documents: \(documents)}}") + client()
    }

    func login(_ user: String) -> String { call(".in", "user: \(user)") }

    @Test(
        arguments: [
            ("login", "", []), ("anonymous", "", ["public"]), ("open", "", ["anns", "bobs", "public", "staffs"]),
            ("login", "ann", ["anns", "public", "staffs"]), ("login", "bob", ["bobs", "public"]),
        ] as [(String, String, [String])])
    func aPullGetsWhatItsUserMayRead(access: String, user: String, ids: [String]) throws {
        let run = try play(nodes(access), inTurn(login("'\(user)'"), pull))
        #expect(run.leaves("app").keys.sorted() == ids && run.codes("app") == (ids.isEmpty ? ["403"] : []))
    }

    @Test func eachUserHasACheckpoint() throws {
        let run = try play(
            nodes("anonymous"), inTurn(pull, login("bob"), pull, login("ann"), pull), expect: ["diverged == 0"])
        #expect(run.leaves("app").count == 4)
    }

    @Test func aPushedDocumentIsItsPushersAndSoIsItsTombstone() throws {
        let steps = inTurn(
            login("bob"), call("post", "_id: new, ~c8oAcl: ann"), push, call("delete", "docid: new"), push)
        let stored = try play(nodes("login"), steps).events("stored", of: "hub", where: ["id": "new"])
        #expect(stored.map { $0["readers"] } == [#"["bob"]"#, #"["bob"]"#])
    }

    @Test func aRefusedRevisionIsReportedByEachPushAndHoldsUpNoOther() throws {
        let steps = inTurn(login("bob"), call("post", "_id: anns"), call("post", "_id: new"), push, push)
        let run = try play(nodes("login"), steps)
        #expect(run.codes("app") == ["forbidden", "forbidden"])
        #expect(run.events("stored", of: "hub", where: ["origin": "replication"]).map { $0["id"] } == ["new"])
    }

    @Test func aContinuousSyncFollowsALoginAndKeepsItsSessionAlive() throws {
        let steps = inTurn(call("post"), call("sync", "continuous: true"), login("ann")) + ["at: 5m, \(call("post"))"]
        let run = try play(
            nodes("anonymous"), for: "6m", steps, expect: ["{at: 4s, check: diverged == 0}", "diverged == 0"])
        #expect(run.codes("app") == ["forbidden"] && run.events("session", where: ["change": "expired"]).isEmpty)
    }

    @Test(arguments: [("bob", #"["bob"]"#), ("", nil)]) func aRestartGoesOnAsTheLastUserAndWritesNothingAgain(
        user: String, readers: String?
    ) throws {
        let start = call(
            ".in", "user: ann",
            "then: [{requestable: 'fs://db.reset'}, {requestable: 'fs://db.sync', params: {continuous: true}}]")
        let steps = inTurn(
            start, user.isEmpty ? call(".out") : login(user), "who: app, do: offline, noticed: true, for: 5s",
            call("post", "_id: new"),
            "who: app, do: restart")
        let run = try play(nodes("login"), for: "1m", steps)
        #expect(
            run.events("destroyed").isEmpty
                && run.events("stored", of: "hub", where: ["id": "new"]).first?["readers"] == readers)
    }

    @Test func aPollThatHasLostItsUserIsNotLeftWaiting() throws {
        let nodes = nodes("anonymous").replacing("options: {}", with: "options: {heartbeat: 5m}")
        let steps =
            inTurn(login("ann"), call("replicate_pull", "continuous: true")) + [
                "at: 2m, who: hub, do: post, database: db, params: {}"
            ]
        let run = try play(nodes, for: "3m", steps)
        #expect(
            run.events("session", where: ["change": "expired"]).count == 1
                && run.events("progress", where: ["status": "Offline"]).count == 1)
    }

    @Test func aChainThatEndsInAContinuousSyncLogsInAgainAfterARestart() throws {
        let start = call(".in", "user: ann", "then: {requestable: 'fs://db.sync', params: {continuous: true}}")
        let run = try play(
            nodes("login"), inTurn(start, "who: app, do: restart", call("post")), expect: ["diverged == 0"])
        #expect(run.events("session", where: ["change": "login"]).count == 2)
    }
}
