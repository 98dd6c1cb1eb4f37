import TestSupport
import Testing

struct ReplicationTests {
    let pull = call("replicate_pull")
    let push = call("replicate_push")
    let live = call("sync", "continuous: true")
    let seeded = hub("databases: {db: {access: open, documents: {count: 8}}}")

    @Test func progressCountsRevisionsBatchByBatch() throws {
        let run = try play(seeded + client("app", "batch_size: 5"), inTurn(pull, pull))
        let texts = ["0/0 (running)", "0/5 (running)", "5/5 (running)", "5/8 (running)", "8/8 (running)", "8/8 (done)"]
        #expect(
            run.events("progress").map { $0["text"] }
                == (texts + ["0/0 (running)", "0/0 (done)"]).map { "pull: " + $0 })
        #expect(run.events("received", of: "hub", where: ["type": "bulk_get"]).count == 2)
    }

    @Test func aOneShotRetriesWithDoublingWaitsAndThenFails() throws {
        let run = try play(seeded + client("app", "retries: 3, log_remote: false"), inTurn("who: hub, do: crash", pull))
        #expect(run.events("sent").map { Int($0.time) } == [2, 3, 5, 9] && run.results() == ["refused"])
    }

    @Test func heartbeatsKeepAPollOpenAndTheirEndIsNoticed() throws {
        let run = try play(
            seeded + client(), for: "10m", [live, "at: 305s, who: app, do: offline, for: 1m"],
            expect: ["connected == 1"])
        let lost = try #require(run.events("progress", where: ["status": "Offline"]).first)
        #expect(Int(lost.time) == 340 && run.events("sent", of: "app", where: ["type": "changes"]).count == 4)
    }

    @Test func aDeviceThatIsToldOfItsNetworkRetriesAtOnce() throws {
        let run = try play(
            seeded + client(), for: "5m", [live, "at: 5s, who: app, do: offline, noticed: true, for: 200s"])
        #expect(try #require(run["recovery.max"]) < 200.2)
    }

    @Test(arguments: ["fs://db.replicate_push", "fs://.replicate_push"])
    func aCancelledDirectionStaysSoAfterARestart(requestable: String) throws {
        let steps = inTurn(
            live, call(requestable, "cancel: true"), "who: app, do: restart", call("post"),
            "who: hub, do: post, database: db, params: {}")
        let run = try play(seeded + client("app", "default_database: db"), steps)
        #expect(run.leaves("app").count == 10 && run.leaves("hub").count == 9 && run["diverged"] == 1)
    }

    @Test func anUploadMayTakeAnyTimeWhileItMoves() throws {
        let steps = inTurn(call("post", "_id: d"), call("put_attachment", "docid: d, name: f", "size: 600kB"), push)
        let run = try play(
            hub() + "app: {role: client, link: {bandwidth: 32kbit}}", for: "5m", steps, expect: ["diverged == 0"])
        #expect(run.events("progress", where: ["status": "Offline"]).isEmpty)
    }

    @Test func aNewReplicationEndsTheOldOnesCall() throws {
        let run = try play(seeded + client(), [pull, "at: 30ms, \(pull)"])
        #expect(run.results() == ["cancelled", #"{"ok":true}"#])
    }

    @Test func aResetTakesTheCheckpointWithIt() throws {
        let run = try play(
            seeded + client(), inTurn(pull, call("reset"), pull), expect: ["{at: 2500ms, check: diverged == 8}"])
        #expect(run["diverged"] == 0)
    }

    @Test func anAttachmentCrossesTheWireOnceInEachDirection() throws {
        let edit = call("post", "_id: d, _use_policy: merge")
        let fetch = call("replicate_pull", by: "other")
        let steps = inTurn(
            edit, call("put_attachment", "docid: d, name: f", "size: 300kB"), push, fetch, edit,
            call("put_attachment", "docid: d, name: g", "data: small"), push, fetch,
            call("get_attachment", "docid: d, name: f", by: "other"))
        let run = try play(hub() + client() + client("other"), steps, expect: ["diverged == 0"])
        // Base64 on the way up makes 400 kB.
        #expect(try #require(run["bytes"]) < 850_000 && run.results("other").last?.count == 300_000)
    }

    @Test(arguments: [(1000, 1), (3, 2)]) func aHistoryThatIsCutTooShortMakesAConflict(limit: Int, leaves: Int) throws {
        let edits = "at: 3s, every: 1ms, times: 3, \(call("post", "_id: d, _use_policy: override"))"
        let run = try play(
            hub() + client("app", "revs_limit: \(limit)"),
            inTurn(call("post", "_id: d"), push) + [edits, "at: 4s, \(push)"])
        #expect(run.leaves("hub")["d"]?.split(separator: " ").count == leaves)
    }

    @Test(
        arguments: [
            ("{results: 1}", nil), ("{results: [{id: d, changes: [{rev: x}]}], last_seq: 1}", nil),
            ("{results: [], last_seq: 0, pending: 1}", nil),
            (nil, "'{'"), (nil, "{results: [{docs: [{ok: {_id: d, _rev: 1-a}}, {ok: {_id: e, _rev: x}}]}]}"),
            (nil, "{results: []}"),
        ] as [(String?, String?)])
    func aMalformedAnswerFailsAPullAndStoresNothing(changes: String?, documents: String?) throws {
        let answers = [
            "{}", "{}", changes ?? "{results: [{id: d, changes: [{rev: 1-a}]}], last_seq: 1}", documents ?? "{}", "--B",
        ]
        let script = answers.flatMap { ["who: hub, do: wait, time: 100ms", "who: hub, do: respond, data: \($0)"] }
        let run = try play(
            "hub: {role: peer}, " + client("app", "server: hub, log_remote: false"),
            [pull, "who: hub, do: accept, upgrade: false"] + script)
        #expect(run.results() == ["malformed"] && run.events("stored").isEmpty)
    }
}
