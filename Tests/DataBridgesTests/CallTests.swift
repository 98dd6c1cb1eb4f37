import SquallDataBridges
import TestSupport
import Testing

struct CallTests {
    @Test func functionsAreWrittenInSwift() throws {
        let functions: [String: DataBridges.Function] = [
            "sum": { call, response in
                let numbers = call.data.split(separator: "+").compactMap { Int($0) }
                guard !numbers.isEmpty else { return response.exception(code: "EMPTY", message: call.info) }
                response.next("call \(call.number)")
                response.wait(.milliseconds(250))
                response.end(String(numbers.reduce(0, +)))
            }
        ]
        let text = scenario(
            "hub: {role: router}, api: {role: backend, options: {rpc: {'pvt:m': {add: {swift: sum}}}}}, app: {role: client, options: {cf: {add: {swift: sum}}}}",
            [
                "who: app, do: connect", "at: 1s, who: app, do: call, server: 'pvt:m', function: add",
                "at: 2s, who: app, do: call, server: 'pvt:m', function: add, data: 1+2",
                "at: 3s, who: api, do: call, to: app, function: add, data: 3+4",
            ])
        let play = try Play(text, protocols: [DataBridges.description(functions: functions)])
        #expect(
            play.failures == []
                && play.events("reply").map { [$0["data"], $0["t"]] } == [["3", "2.25"], ["7", "3.25"]])
        #expect(play.events("part").map { $0["data"] } == ["call 1", "call 0"])
        #expect(play.events("error").map { [$0["code"], $0["message"]] } == [["ERR_EMPTY", #"{"sysid":"app"}"#]])
        let misspelt = try load(
            text.replacing("sum", with: "sun"), protocols: [DataBridges.description(functions: functions)])
        #expect(
            misspelt.diagnostics.map(\.message)
                == Array(repeating: "unknown value 'sun'; did you mean 'sum'?", count: 2))
    }

    @Test func delaysRunSideBySideAndAFullCalleeIsPassedOver() throws {
        let play = try play(
            "hub: {role: router, options: {callee_queue: 2}}, api: {role: backend, count: 2, options: {rpc: {m: {f: {delay: $(1 + 9 * index)s, reply: $index}}}}}, app: {role: client}",
            [
                "who: app, do: connect",
                "at: 1s, every: 600ms, times: 8, who: app, do: call, server: m, function: f, ttl: 15s",
            ],
            expect: ["calls.ok == 8", "call_latency.max == 10s"])
        #expect(play.failures == [] && play.events("called", of: "api.1").count == 2)
    }

    @Test func aCallerThatGivesUpOrGoesFreesTheCalleesQueue() throws {
        let play = try play(
            "hub: {role: router, options: {callee_queue: 1}}, api: {role: backend, options: {rpc: {m: {f: {silent: true}}}}}, app: {role: client, count: 2}",
            [
                "who: app, do: connect",
                "at: 1s, every: 2s, times: 2, who: app.0, do: call, server: m, function: f, ttl: $(1 + 8 * n)s",
                "at: 4s, who: app.0, do: disconnect", "at: 5s, who: app.1, do: call, server: m, function: f",
            ])
        #expect(
            play.failures == [] && play.codes("app.0") == ["RESPONSE_TIMEOUT", "NETWORK_DISCONNECTED"]
                && play.events("called").count == 3)
    }

    @Test func eachCallHasItsOwnDeadline() throws {
        let play = try play(
            "hub: {role: router}, api: {role: backend, options: {rpc: {m: {f: {}}}}}, app: {role: client}",
            ["who: app, do: connect"]
                + [("g", 5), ("f", 1), ("g", 2), ("g", 7)].map {
                    "at: 1s, who: app, do: call, server: m, function: \($0), ttl: \($1)s"
                })
        #expect(play.failures == [] && play.events("error").map(\.time) == [3, 6, 8] && play["calls.ok"] == 1)
    }

    @Test func aReplyThatOnlyResemblesAnExceptionIsAReply() throws {
        let play = try play(
            "hub: {role: router}, api: {role: backend, options: {rpc: {m: {f: {echo: true}}}}}, app: {role: client}",
            ["who: app, do: connect", "at: 1s, who: app, do: call, server: m, function: f, data: {c: 21.5, f: 70.7}"])
        #expect(play.failures == [] && play["calls.ok"] == 1)
    }

    @Test func aServerThatOnlyACallConnectedToDoesNotHoldUpRecovery() throws {
        let play = try play(
            "hub: {role: router}, app: {role: client}",
            [
                "who: app, do: connect", "at: 1s, who: app, do: call, server: m, function: f",
                "at: 2s, who: hub, do: edit_key, rpc: false", "at: 3s, who: app, do: reset",
            ], expect: ["recovery.max < 6s"])
        #expect(play.failures == [] && play.codes("app").last == "ERR_ACCESS_DENIED")
    }

    @Test func theRoutersCodesCanHaveTheRealPrefix() throws {
        let play = try play(
            "hub: {role: router}, app: {role: client, options: {prefix_router_codes: true}}",
            ["who: app, do: connect", "at: 1s, who: app, do: call, server: m, function: f"])
        #expect(play.codes("app") == ["ERR_CLE_NR_10865"])
    }

    @Test func recipientsAreDrawnAfreshAndNeverTheSender() throws {
        let play = try play(
            "hub: {role: router}, api: {role: backend}, app: {role: client, count: 3, options: {cf: {f: {}}}}, idle: {role: client}",
            [
                "who: app, do: connect",
                "at: 1s, every: 100ms, times: 30, who: api, do: call, to: [api, 1 of app], function: f",
                "at: 9s, who: api, do: call, to: idle, function: f",
            ])
        #expect(play["calls.ok"] == 30 && Set(play.events("called").map(\.node)).count == 3)
        #expect(play.codes("api") == ["INVALID_TARGET"])
    }

    @Test(arguments: [
        ("backend, options: {rpc: {m: {f: {replly: x}}}}", "unknown key 'replly' in this entry; did you mean 'reply'?"),
        (
            "backend, options: {rpc: {m: {f: {reply: x, echo: true}}}}",
            "'echo' cannot go with 'reply'; keep one of them"
        ),
        ("client, options: {cf: {f: {gap: 1s}}}", "'gap' does nothing without 'parts'; add that, or remove this"),
        ("backend, options: {rpc: {m: [f]}}", "expected names here, written as NAME: {...}"),
        ("backend, options: {rpc: {m: {f: {delay: -1s}}}}", "'-1s' is negative; the least is 0s"),
        ("client, options: {reconnection_delay_grow_factor: fast}", "'fast' is not a number; write one such as 1.5"),
    ])
    func aSlipInNestedOptionsIsNamed(node: String, message: String) throws {
        #expect(
            try load(scenario("hub: {role: router}, x: {role: \(node)}", [])).diagnostics.map(\.message) == [message])
    }

    @Test(arguments: [
        ("", "a step that does 'call' needs one of 'server', 'channel', 'to', 'session'; add it"),
        (", server: m, to: hub", "'to' cannot go with 'server'; keep one of them"),
        (", to: ap", "unknown node 'ap'; did you mean 'api'?"),
    ])
    func aCallIsForOneTarget(keys: String, message: String) throws {
        let text = scenario("hub: {role: router}, api: {role: backend}", ["who: api, do: call, function: f" + keys])
        #expect(try load(text).diagnostics.map(\.message) == [message])
    }
}
