import TestSupport
import Testing

struct DocumentTests {
    let get = call("get", "docid: d")

    @Test(arguments: [
        ("", #"{"_id":"d","_rev":"1-*","a":["a","b","c"],"o":{"x":1}}"#, "conflict"),
        (", _use_policy: unknown", #"{"_id":"d","_rev":"1-*","a":["a","b","c"],"o":{"x":1}}"#, "conflict"),
        (
            ", _use_policy: create", #"{"_id":"d","_rev":"1-*","a":["a","b","c"],"o":{"x":1}}"#,
            #"{"ok":true,"id":"*","rev":"1-*"}"#
        ),
        (
            ", _use_policy: override", #"{"_id":"d","_rev":"2-*","a":[true,false],"o":{"y":2}}"#,
            #"{"ok":true,"id":"d","rev":"2-*"}"#
        ),
        (
            ", _use_policy: merge", #"{"_id":"d","_rev":"2-*","a":[true,false,"c"],"o":{"x":1,"y":2}}"#,
            #"{"ok":true,"id":"d","rev":"2-*"}"#
        ),
    ])
    func postFollowsItsPolicy(policy: String, document: String, result: String) throws {
        let steps = inTurn(
            call("post", "_id: d, a: [a, b, c], o.x: 1"), call("post", "_id: d, a: [true, false], o.y: 2" + policy), get
        )
        #expect(try play(client(), steps).answers().dropFirst() == [result, document])
    }

    @Test func subKeysMakeObjects() throws {
        let steps = inTurn(
            call("post", "_id: d, a->b: 1, a->c->d: 2, e.f: 3, __own: 4, _use_subkey_separator: '->'"), get)
        #expect(try play(client(), steps).answers()[1] == #"{"_id":"d","_rev":"1-*","a":{"b":1,"c":{"d":2}},"e.f":3}"#)
    }

    @Test func aDeletedDocumentGoesOnFromItsTombstone() throws {
        let (post, delete) = (call("post", "_id: d"), call("delete", "docid: d"))
        let steps = inTurn(post, call("delete", "docid: d, rev: 1-a"), delete, get, delete, call("all"), post)
        #expect(
            try play(client(), steps).answers().dropFirst() == [
                "not_found", #"{"ok":true,"id":"d","rev":"2-*"}"#, "not_found", "not_found", #"{"count":0,"rows":[]}"#,
                #"{"ok":true,"id":"d","rev":"3-*"}"#,
            ])
    }

    @Test(arguments: [("create", true), ("reset", false), ("destroy", false)])
    func aDatabaseCanBeMadeAnew(verb: String, keeps: Bool) throws {
        let answers = try play(client(), inTurn(call("post", "_id: d"), call(verb), "who: app, do: restart", get))
            .answers()
        #expect(answers[1] == #"{"ok":true}"# && (answers[2] != "not_found") == keeps)
    }

    @Test func aResetThatACrashKeepsQuietIsNoLoss() throws {
        let steps = inTurn(call("post"), call("create", "", "tag: last, then: {requestable: 'fs://db.reset'}"))
        let run = try play(client(), steps + ["when: {event: reply, where: {tag: last}}, who: app, do: crash, for: 1s"])
        #expect(run.events("destroyed").isEmpty && run.events("opened").map { $0["number"] } == ["0", "1"])
    }

    @Test func attachmentsMakeRevisions() throws {
        let file = "docid: d, name: f"
        let steps = inTurn(
            call("post", "_id: d"), call("put_attachment", file + ", content_type: text/plain", "data: PNG"),
            call("post", "_id: d, _use_policy: merge"), get, call("get_attachment", file),
            call("delete_attachment", file),
            call("get_attachment", file), call("delete_attachment", file))
        let entry =
            #"{"content_type":"text/plain","revpos":2,"digest":"md5-VVBbooGwFewx8DzLFRsqNA==","length":3,"stub":true,"#
            + #""content_url":"file:///db_device/d/f"}"#
        #expect(
            try play(client(), steps).answers().dropFirst(3) == [
                #"{"_id":"d","_rev":"3-*","_attachments":{"f":\#(entry)}}"#, "PNG",
                #"{"ok":true,"id":"d","rev":"4-*"}"#,
                "not_found", "not_found",
            ])
    }

    @Test(arguments: [
        ("post", "_id: d, _rev: x", "bad_request"), ("post", "_id: _d", "illegal_docid"),
        ("post", "_own: 1", "doc_validation"),
        ("post", "_id: e, _rev: 1-a", "conflict"),
        ("post", String(repeating: "a.", count: 200) + "a: 1", "doc_validation"),
        ("post", "_attachments: {f: {stub: true}}", "missing_stub"), ("delete", "", "bad_request"),
        ("delete", "docid: d, rev: x", "bad_request"),
        ("put_attachment", "docid: d, name: f, content: '!'", "bad_request"),
        ("put_attachment", "docid: e, name: f, content: UE5H", "not_found"), ("post", "__live: id", "invalid_live"),
        ("sync", "continous: true", "bad_request"), ("sync", "continuous: yes", "bad_request"),
        ("put_attachment", #"docid: d, name: "a\nb", content: UE5H"#, "bad_request"),
        ("view", "ddoc: a, view: b", "not_found"), ("all", "limit: x", "query_parse_error"),
    ])
    func aBadCallChangesNothing(verb: String, params: String, code: String) throws {
        let run = try play(client(), inTurn(call("post", "_id: d"), call(verb, params)))
        #expect(run.results()[1] == code && run.events("stored").count == 1)
    }

    @Test func anXMLResultIsSortedAndCanBeReadAsJSON() throws {
        let run = try play(
            client(), inTurn(call("post", "_id: d, z: [1, 2], a b: <"), call("get", "docid: d", "format: xml")))
        let output = "<_id>d</_id><_rev>1-*</_rev><a_b>&lt;</a_b><z><item>1</item><item>2</item></z>"
        #expect(run.answers()[1].hasSuffix("<document><couchdb_output>\(output)</couchdb_output></document>"))
        #expect(run.events("reply")[1]["json"].hasSuffix(#""z":{"item":["1","2"]}}}}"#))
    }

    @Test func aLiveRequestRunsAfterEachChangeUntilItIsCancelled() throws {
        let (post, restart) = (call("post"), "who: app, do: restart")
        let steps = inTurn(
            call("all", "__live: a", "tag: old"), call("all", "__live: a", "tag: new"), post, call("fs://other.post"),
            restart, post,
            "who: app, do: cancel_live, id: a", post, restart, post)
        let runs = try play(client(), steps).events("reply", where: ["requestable": "fs://db.all"])
        #expect(
            runs.map { "\($0["tag"]) \($0["source"]) \(Int($0.time))" } == [
                "old local 1", "new local 2", "new live 3", "new local 5", "new live 6",
            ])
    }

    @Test func aListenerHearsOfEachBatch() throws {
        let nodes = hub("databases: {db: {access: open, documents: [{body: {_id: d}}, {}]}}") + client()
        let steps = inTurn(
            "who: app, do: add_listener, database: db, for: 2500ms", call("post", "_id: d, own: 1"),
            call("replicate_pull"), call("post"))
        let batches = try play(nodes, steps).events("changes").map { $0["data"].replacing(/[0-9a-f]{32}/, with: "*") }
        try #require(batches.count == 2)
        #expect(
            batches[0]
                == #"{"isExternal":false,"changes":[{"id":"d","revisionId":"1-*","isCurrentRevision":true,"isConflict":false}]}"#
        )
        #expect(batches[1].hasPrefix(#"{"isExternal":true"#))
        #expect(
            batches[1].contains(
                #""isConflict":true,"sourceUrl":"http://10.0.0.1/convertigo/fullsync/db/"},{"id":"doc-1""#))
    }
}
