import TestSupport
import Testing

struct CallTests {
    let echo = #"sequences: {echo: {reply: {said: "{text}", n: 1, list: [true], none: null}}}"#

    @Test(arguments: [
        (".Seq", "__sequence=Seq"), ("P.Seq", "__project=P&__sequence=Seq"), (".C.T", "__connector=C&__transaction=T"),
        ("P.C.T", "__project=P&__connector=C&__transaction=T"),
    ])
    func aCallIsAForm(requestable: String, fields: String) throws {
        let nodes = hub() + client("app", "endpoint: 'http://example:18080/cems/projects/Shop'")
        let plan = try load(scenario(nodes, inTurn(call(requestable, "a: [1, b c], __own: {d: 2}")))).plan
        let wire = try #require(plan).bytesSent
        #expect(wire.hasPrefix("POST /cems/projects/Shop/.json HTTP/1.1\r\n"))
        #expect(wire.contains("\r\n\r\na=1&a=b%20c&__own=%7B%22d%22%3A2%7D&\(fields)&__uuid=app"))
        #expect(wire.contains("Path=/cems") && wire.contains("POST /cems/admin/services/logs.Add"))
    }

    @Test(arguments: [
        ("", ".a.b.c", "invalid_requestable"), ("", "a..b", "invalid_requestable"), ("", "a.", "invalid_requestable"),
        ("", "fs://db.replication_pull", "unknown_verb"), ("", "fs://.get", "no_database"),
        ("endpoint: 'ftp://h/projects/p'", ".a", "invalid_url"),
        ("endpoint: 'http://h/projects/p/'", ".a", "invalid_endpoint"),
        ("endpoint: 'http://h:x/projects/p'", ".a", "invalid_endpoint"),
        ("endpoint: 'http:///projects/p'", ".a", "invalid_endpoint"),
    ])
    func aBadCallSendsNothing(options: String, requestable: String, code: String) throws {
        let run = try play(hub() + client("app", options), inTurn(call(requestable)))
        #expect(run.results().last == code && run["packets"] == 0)
    }

    @Test(arguments: [
        ("", "json", #"{"said":"<\"&","n":1,"list":[true],"none":null}"#),
        (
            "typed_output: false, json_root: document", "json",
            #"{"document":{"said":"<\"&","n":"1","list":"true","none":""}}"#
        ),
        (
            "typed_output: false", "xml",
            #"<?xml version="1.0" encoding="UTF-8"?><document><said>&lt;&quot;&amp;</said><n>1</n><list>true</list><none/></document>"#
        ),
    ])
    func repliesHaveTheProjectsForm(options: String, format: String, reply: String) throws {
        let run = try play(
            hub("\(echo), \(options)") + client(), inTurn(call(".echo", #"text: '<"&'"#, "format: \(format)")))
        #expect(run.results() == [reply])
    }

    @Test func xmlBecomesJSONByTheServersRules() throws {
        let xml = #"<document><a id='{id}'>t</a><b>1</b><b>2</b><c type='integer'>3</c></document>"#
        let run = try play(hub("sequences: {c.t: {xml: \"\(xml)\"}}") + client(), inTurn(call(".c.t", "id: 7")))
        #expect(run.results() == [#"{"a":{"text":"t","attr":{"id":"7"}},"b":["1","2"],"c":3}"#])
    }

    @Test(arguments: [
        ("", "", nil), ("throw_http_500: true", "", "500"), ("", "fail_on_error_document: true", "error_document"),
    ])
    func anErrorDocumentIsAReply(server: String, options: String, code: String?) throws {
        let run = try play(
            hub("sequences: {s: {error: Sold out, code: 7}}, \(server)") + client("app", options), inTurn(call(".s")))
        let document =
            #"{"error":{"code":"7","message":"Sold out","details":"Sold out","context":"","exception":"","stacktrace":"","#
            + #""attr":{"type":"project","project":"app","sequence":"s"}}}"#
        #expect(run.results() == [code ?? document])
    }

    @Test(arguments: [("json", #"'{"a":'"#), ("xml", "<document><a></document>"), ("xml", "'{}'")])
    func aMalformedReplyFailsTheCallAndStaysOutOfTheCache(format: String, body: String) throws {
        let step = call(".bad", "", "format: \(format), cache: {priority: local}")
        let run = try play(
            hub("sequences: {bad: {raw: \(body)}}") + client(), inTurn(step, step),
            expect: ["{violates: convertigo.reply.syntax}"])
        #expect(run.results() == ["malformed", "malformed"] && run.events("cached").isEmpty)
    }

    @Test func aChainPassesRepliesOnAndStopsAtAFailure() throws {
        let then =
            #"then: [{requestable: .echo, params: {text: "{reply.said}!"}}, {requestable: bad}, {requestable: .echo}]"#
        let run = try play(hub(echo) + client(), inTurn(call(".echo", "text: hi", then)))
        #expect(run.events("called").map { $0["params"] } == [#"{"text":"hi"}"#, #"{"text":"hi!"}"#])
        #expect(run.codes("app") == ["invalid_requestable"])
    }

    @Test func theFirstRequestTravelsAloneAndThenSixAtATime() throws {
        let nodes = hub("sequences: {slow: {delay: 1s}}") + client("app", "log_remote: false")
        let run = try play(nodes, Array(repeating: call(".slow"), count: 8))
        #expect(run.events("reply").map { Int($0.time) } == [1, 2, 2, 2, 2, 2, 2, 3])
        #expect(run.events("session").count == 1 && run["calls.ok"] == 8)
    }

    @Test func aTimeoutCoversTheWaitForAConnection() throws {
        let nodes = hub("sequences: {slow: {delay: 9s}}") + client("app", "timeout: 3s, log_remote: false")
        let run = try play(nodes, inTurn(call(".slow"), call(".slow")))
        #expect(run.events("error").map { "\($0["code"]) \($0.time)" } == ["timed_out 4.0", "timed_out 5.0"])
    }

    @Test func aSessionKeepsItsUserUntilLogoutOrACrash() throws {
        let sequences =
            "sequences: {in: {login_as: user, requires: {pin: 1}}, out: {logout: true}, me: {authenticated: true}}"
        let (me, login) = (call(".me"), call(".in", "user: ann, pin: 1"))
        let run = try play(
            hub(sequences) + client("app", "fail_on_error_document: true"),
            inTurn(
                call(".in", "user: ann, pin: 2"), me, login, me, call(".out"), me, login, "who: app, do: restart", me))
        #expect(run.results().map { $0 == "{}" } == [false, false, true, true, true, false, true, false])
    }

    @Test func aServerRefusesConnectionsBeyondItsLimit() throws {
        let run = try play(
            hub("max_connections: 1, \(echo)") + client() + client("late"),
            inTurn(call(".echo"), call(".echo", by: "late")))
        #expect(run.codes("app") == [] && run.codes("late") == ["reset"])
    }

    @Test func settingsCanBeReadBack() throws {
        let run = try play(client("app", "timeout: 30s"), inTurn("who: app, do: get_settings", call(".a")))
        #expect(
            run.results()[0].contains(#""timeout":30000,"fullSyncLocalSuffix":"_device""#)
                && run.results()[1] == "no_server")
    }
}
