import SquallCore
import SquallScenario
import TestSupport
import Testing

struct DiagnosticTests {
    static let start = """
        protocol: eventflit
        duration: 1m
        nodes:
          hub: {role: server}
          api: {role: backend}
          viewer: {role: client, count: 4}

        """

    func messages(_ text: String, files: [String: String] = [:]) throws -> [String] {
        try load(text, files: files).diagnostics.map { "\($0.position.line):\($0.position.column) \($0.message)" }
    }

    /// Each slip gives exactly one message, at its place.
    @Test(arguments: [
        ("timelin: []", "7:1 unknown key 'timelin' in a scenario; did you mean 'timeline'?"),
        ("duration: 2m", "7:1 duplicate key 'duration', given on line 2 too; keep one of them"),
        ("name: != 5", "7:7 YAML reads '!=' as a tag, which a scenario cannot have; put quotes round the whole value"),
        (
            "tags: !a [b]",
            "7:7 YAML reads '!a' as a tag, which a scenario cannot have; put quotes round the whole value"
        ),
        ("tags: a, b", "7:7 several tags go in a list; write [a, b]"),
        ("name: a ${b}", "7:7 a parameter takes no braces; write $b or $(b), or '$$' for a dollar sign"),
        ("links: {a: {bandwidth: 10MB/s}}", "7:24 '10MB/s' counts bytes; write 80Mbit"),
        ("links: {a: {loss: 0.1}}", "7:19 '0.1' needs a unit; write 0.1% or 10%"),
        ("groups: {a: b, b: a}", "7:10 'a' is defined in terms of itself; give it a value"),
        (
            "expect: [missed: 0]",
            "7:10 a check is one line, such as missed == 0, or a mapping, such as {check: missed == 0}"
        ),
        ("expect: [missed == 0 and duplicated == 0]", "7:10 a check makes one comparison; give each its own line"),
        ("expect: [delivery_ratio > 150%]", "7:10 '150%' is not between 0% and 100%"),
        (
            "expect: [{who: hub, check: connects == 0}]",
            "7:11 'connects' is always 0 for these nodes; select the clients"
        ),
        ("version: 2", "7:10 this is version 2, and this Squall reads up to 1; use a newer one"),
        ("  x: {role: clinet}", "7:13 unknown role 'clinet'; did you mean 'client'?"),
        ("  x: {rol: client}", "7:7 unknown key 'rol' in a node; did you mean 'role'?"),
        ("  x: {role: client, link: 4g}", "7:27 unknown link '4g'; did you mean '3g'?"),
        ("  x: {role: client, link: {loss: 2}}", "7:34 '2' needs a unit; write 2%"),
        ("  x: {role: client, link: {loss: 120%}}", "7:34 '120%' is not between 0% and 100%"),
        ("  x: {role: client, count: 1000000000000}", "7:28 1000000000000 is too many; the most is 4999994"),
        ("  x: {role: client, options: {servers: api}}", "7:40 'api' is not a server; name only those"),
        ("  x: {role: server, options: {dialect: pushr}}", "7:40 unknown value 'pushr'; did you mean 'pusher'?"),
        (
            "  a.b: {role: client}",
            "7:3 'a.b' cannot name nodes; use letters, digits, '_' and '-', and neither 'of' nor 'except'"
        ),
        (
            "regions: [{between: [eu, eu], latency: 1ms}]\n  ",
            "7:22 unknown region 'eu'; there are none to choose from|7:26 unknown region 'eu'; there are none to choose from"
        ),
        ("params: {a: $b, b: $a}", "7:10 'a' is defined in terms of itself; give it a value"),
        ("expect: [deliverd == 1]", "7:10 unknown metric 'deliverd'; did you mean 'delivered'?"),
        ("expect: [latency.p99 < 500]", "7:10 '500' needs a unit; write 500s, 500ms or 500m"),
        (
            "expect: [latency.max < delivered]",
            "7:10 'latency.max' is a time and 'delivered' a count; compare like with like"
        ),
        (
            "expect: [missed = 0]",
            "7:10 a check is METRIC OP VALUE, such as missed == 0, where OP is ==, !=, <, <=, > or >="
        ),
        (
            "expect: [missed == $viewer]",
            "7:10 unknown parameter '$viewer'; add it to 'params', or write '$$' for a dollar sign"
        ),
        ("expect: [{who: viewer, event: mesage}]", "7:31 unknown event 'mesage'; did you mean 'message'?"),
        ("expect: [{who: hub, event: message}]", "7:28 none of these nodes has the event 'message'; select a client"),
        (
            "expect: [{event: state, where: {too: connected}}]",
            "7:33 unknown field 'too' of the event 'state'; did you mean 'to'?"
        ),
        ("expect: [{event: state, where: {to: conected}}]", "7:37 unknown value 'conected'; did you mean 'connected'?"),
        ("expect: [{check: missed == 0, between: [9s, 9s]}]", "7:45 this window is empty; end it after 9s"),
    ])
    func names(slip: String, message: String) throws {
        #expect(try messages(Self.start + slip).joined(separator: "|") == message)
    }

    @Test(arguments: [
        ("at: 5, who: viewer, do: connect", "8:10 '5' needs a unit; write 5s, 5ms or 5m"),
        ("at: 2m, who: viewer, do: connect", "8:10 120s is after the end at 60s; move it, or raise 'duration'"),
        (
            "at: 50s, over: 40s, who: viewer, do: connect",
            "8:15 the last nodes' turns come after the end; raise 'duration'"
        ),
        ("who: viewer, do:connect", "8:19 unknown key 'do:connect' in a step; put a space after the colon"),
        ("who: veiwer, do: connect", "8:11 unknown node 'veiwer'; did you mean 'viewer'?"),
        ("who: viewer.4, do: connect", "8:11 unknown node 'viewer.4'; there is viewer.0 to viewer.3"),
        ("who: 5% of viewer, do: connect", "8:11 5% of 4 nodes selects nobody; ask for more"),
        ("who: viewer except viewer, do: connect", "8:11 'viewer except viewer' selects nobody; leave some nodes in"),
        (
            "who: viewer.$n, every: 1s, times: 5, do: connect",
            "8:11 unknown node 'viewer.4'; there is viewer.0 to viewer.3"
        ),
        ("who: viewer, do: conect", "8:23 unknown action 'conect'; did you mean 'connect'?"),
        ("who: hub, do: connect", "8:20 'hub' is a server and cannot 'connect'; it can close_sockets"),
        ("who: viewer, do: subscribe", "8:5 a step that does 'subscribe' needs 'channel'; add channel: ..."),
        ("who: viewer, do: connect, times: 2", "8:32 'times' ends a repetition; add 'every' or 'rate'"),
        ("who: viewer, do: connect, every: 0s", "8:39 this takes no time; write more than 0s"),
        ("who: viewer, do: reset, for: 1s", "8:30 'for' undoes a step, but nothing undoes 'reset'; remove it"),
        ("who: hub, do: churn, stay: 1s, away: 1s", "8:5 'hub' cannot disconnect; add leave: offline or leave: crash"),
        ("who: $node, do: reset", "8:11 '$node' has no value here; it works in a step with 'when'"),
        (
            "who: viewer, when: {event: state}, do: subscribe, channel: $event.too",
            "8:65 unknown field 'too' of the event 'state'; did you mean 'to'?"
        ),
        (
            "who: api, do: publish, channel: c, event: e, data: hello, world",
            "8:64 unknown key 'world' in a step that does 'publish'; if it is part of 'data', put quotes round that whole value"
        ),
    ])
    func names(step: String, message: String) throws {
        #expect(try messages(Self.start + "timeline:\n  - {\(step)}") == [message])
    }

    @Test(arguments: [
        ("nodes: {hub: {role: server}\nduration: 1m", "2:1", "close the '{' that starts at line 1, column 8"),
        ("nodes:\n\thub: 1", "2:1", "indent with spaces, not tabs"),
        ("name: \"open\nduration: 1m\n", "2:13", "check the closing quote"),
        ("name: a: b", "1:8", "put quotes round a value that has ': ' in it"),
        ("```yaml\na: 1\n```", "1:1", "remove the Markdown fences"),
        ("a:\u{a0}1\nb: 2", "2:2", "line 1 has a no-break space"),
        ("a: *nowhere", "1:4", "no anchor '&nowhere'"),
        ("a: 1\n---\nb: 2", "3:1", "a file holds one scenario"),
        ("# nothing", "1:", "this file is empty"),
        ("a: " + String(repeating: "[", count: 100_000), "1:", "nested more than 64 deep"),
    ])
    func brokenYAMLHasAPlaceAndAWayOut(text: String, place: String, advice: String) throws {
        let messages = try messages(text)
        #expect(messages.count == 1 && messages[0].hasPrefix(place) && messages[0].contains(advice))
    }

    @Test func anAliasBombIsRefused() throws {
        let levels = (1..<30).map { "a\($0): &a\($0) [*a\($0 - 1), *a\($0 - 1), *a\($0 - 1)]\n" }
        #expect(try messages("a0: &a0 x\n" + levels.joined()).first?.contains("expands to more than") == true)
    }

    @Test func errorsComeAllAtOnce() throws {
        let text = Self.start + "timeline:\n  - {at: 5, who: nobody, do: connect}\nexpect: [lost == 0]\nseed: x"
        #expect(try load(text).diagnostics.map(\.position.line) == [8, 8, 9, 10])
    }

    @Test func aWrongProtocolHidesNoOtherError() throws {
        let text =
            "protocol: x\nduration: 1s\nnodes: {a: {role: client}}\ntimeline: [{at: 5, who: a, do: connect}]\nexpect: [lost == 0, {event: state}]"
        #expect(try load(text).diagnostics.map(\.position.line) == [1, 4, 5])
    }

    @Test func aBrokenNodeIsNotBlamedAgainWhereItIsUsed() throws {
        #expect(try messages(Self.start + "  x: {role: nope}\ntimeline: [{who: x, do: connect}]").count == 1)
    }

    @Test func anErrorInAnIncludedFileNamesThatFile() throws {
        let scenario = try load(
            Self.start + "include: [parts/a.yaml]",
            files: ["parts/a.yaml": "include: b.yaml", "parts/b.yaml": "\nseed: -1"])
        #expect(scenario.diagnostics.map(\.position.description) == ["parts/b.yaml:2:7"])
    }

    @Test func includesMayNotFormACircle() throws {
        #expect(
            try messages("include: a.yaml", files: ["a.yaml": "include: ./test.yaml"]).first?.contains(
                "test.yaml -> a.yaml -> ./test.yaml") == true)
    }

    @Test func identicalRepeatsGetNoWarning() throws {
        let scenario = try load(
            Self.start + "timeline: [{who: api, every: 1s, do: publish, channel: c, event: e, data: same}]")
        #expect(scenario.plan != nil && scenario.diagnostics.isEmpty)
    }
}
