import SquallCodecs
import SquallCore
import TestSupport
import Testing

@testable import SquallConvertigo

/// What the tests against a real CouchDB cannot show: access rules, limits, and functions that fail.
struct CouchAPITests {
    private static let filters =
        #"{broken: "function (", throws: "function (doc) { return doc.a.b; }", endless: "function () { for (;;); }"}"#

    private func nodes(_ access: String) -> String {
        let documents = "[{body: {_id: public}}, {owner: ann, body: {_id: anns}}]"
        return hub("databases: {db: {access: \(access), documents: \(documents)}}") + "probe: {role: peer}"
    }

    private func request(_ method: String, _ target: String, _ more: String = "") -> String {
        "who: probe, do: request, method: \(method), path: '/c/fullsync/db/\(target)', \(more)"
    }

    private func answer(_ status: Int, _ match: String) -> String {
        "who: probe, do: expect, frame: response, code: \(status), match: {\(match)}"
    }

    private var design: [String] {
        [request("PUT", "_design/a", "data: {filters: \(Self.filters)}"), answer(201, "ok: true")]
    }

    @Test(
        arguments: [
            ("POST", ""), ("PUT", ""), ("DELETE", "public"), ("PUT", "public/f"), ("DELETE", "public/f"),
            ("DELETE", "_local/a"), ("GET", "_changes?filter=_design"), ("GET", "_changes?filter=a/b"),
            ("POST", "_changes?filter=_selector"), ("GET", "anns?meta=true"), ("PUT", "new?batch=ok"),
        ])
    func aDatabaseWithRulesRefusesWhatAnOpenOneServes(method: String, target: String) throws {
        let body = method == "PUT" ? "data: {}" : ""
        let run = try play(nodes("anonymous"), [request(method, target, body), answer(403, "error: forbidden")])
        #expect(run.events("stored").map { $0["origin"] } == ["disk", "disk"])
    }

    @Test(arguments: [("anonymous", 1), ("open", 2)]) func countsLeaveOutWhatTheReaderMayNotSee(
        access: String, count: Int
    )
        throws
    {
        let steps = [
            request("GET", ""), answer(200, "doc_count: \(count)"),
            request("GET", "_all_docs?startkey=%22p%22"), answer(200, "offset: \(count - 1), total_rows: \(count)"),
        ]
        #expect(try play(nodes(access), steps).events("done").count == 1)
    }

    @Test(arguments: [
        ("broken", 400, "compilation_error"), ("throws", 500, "filter_error"), ("absent", 404, "not_found"),
    ])
    func aFilterThatFailsSaysWhy(name: String, status: Int, error: String) throws {
        let steps = design + [request("GET", "_changes?filter=a/\(name)"), answer(status, "error: \(error)")]
        #expect(try play(nodes("open"), steps).events("done").count == 1)
    }

    @Test func countsFollowChangesOfOwnerAndOutliveARestart() throws {
        let counted = [request("GET", ""), answer(200, "doc_count: 0, doc_del_count: 1")]
        let steps =
            inTurn(
                "who: hub, do: post, database: db, params: {_id: public, ~c8oAcl: ann, _use_policy: merge}",
                "who: hub, do: delete, database: db, docid: anns", counted[0], counted[1],
                "who: probe, do: hang_up", "who: hub, do: restart") + counted.map { "at: 15s, \($0)" }
        #expect(try play(nodes("anonymous"), steps).events("answered").count == 2)
    }

    @Test func aFilterThatFailsLaterEndsItsFeedWithTheError() throws {
        let steps =
            design + [
                request("GET", "_changes?filter=a/throws&feed=longpoll&since=now"), answer(200, "error: filter_error"),
                "at: 1s, who: hub, do: post, database: db, params: {}",
            ]
        #expect(try play(nodes("open"), steps).events("done").count == 1)
    }

    @Test func aFilterThatNeverReturnsEndsTheRun() throws {
        let run = try Play(scenario(nodes("open"), design + [request("GET", "_changes?filter=a/endless")]))
        #expect(run.outcome.interruption?.message.contains("the filter 'a/endless'") == true)
    }

    @Test(
        arguments: [
            #"{"$or":[\#(Array(repeating: #"{"a":1}"#, count: 2000).joined(separator: ","))]}"#,
            String(repeating: #"{"a":"#, count: 101) + "1" + String(repeating: "}", count: 101),
            #"{"\#(String(repeating: "a.", count: 101))a":1}"#, #"{"a..b":1}"#, #"{"a":{"$mod":[0,0]}}"#,
            #"{"a":{"$regex":"\#(String(repeating: "a", count: 1025))"}}"#, #"{"a":{"$regex":"^(a+)+$"}}"#,
        ])
    func aSelectorThatWouldCostTooMuchIsRefused(text: String) throws {
        let selector = try JSON(parsing: Bytes(text))
        let document: JSON = ["a": JSON(String(repeating: "a", count: 60) + "b")]
        #expect(throws: CouchError.self) { try MangoSelector(selector).matches(document) }
    }
}
