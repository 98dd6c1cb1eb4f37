import SquallCore
import TestSupport
import Testing

struct ScriptTests {
    /// A scripted client, 10 ms from the server, that has its greeting.
    func play(_ steps: String...) throws -> Play {
        let start = ["do: open, path: '/app/app-key?protocol=7'", "do: expect, keep: {id: data.socket_id}"]
        return try Play(
            DefectTests.scenario(
                "hub: {role: server}, x: {role: peer, link: {latency: 10ms}}", (start + steps).map { "who: x, " + $0 }))
    }

    @Test func stepsWaitForEachOther() throws {
        let play = try play(
            "do: wait, time: 1s", "do: send, frame: ping, data: abcd, chop: 2B, gap: 100ms",
            "do: expect, frame: pong, match: abcd")
        #expect(play.events("answered").map(\.time) == [0.04, 0.04, 1.46] && play.events("done").map(\.time) == [1.46])
        #expect(play.failures == [])
    }

    @Test func aKeptValueIsFilledInAndAnUnknownNameIsLeft() throws {
        let play = try play("do: send, frame: ping, data: <id> <dialect> <<other>", "do: expect, frame: pong")
        let id = try #require(play.events("answered")[1]["data"].firstMatch(of: /\d+\.\d+/)).output
        #expect(play.events("answered").last?["data"] == "\(id) eventflit <<other>")
    }

    @Test(arguments: [
        ("{event: 'eventflit:error', data: {code: null}}", true), ("{data: {code: 4001}}", false),
        ("{channel: a}", false),
        ("eventflit", false),
    ])
    func aPatternIsPartOfTheMessage(pattern: String, isMet: Bool) throws {
        let play = try play(
            "do: send, data: {event: 'eventflit:nonsense'}", "do: expect, within: 1s, match: \(pattern)")
        #expect(play.outcome.passed == isMet)
    }

    @Test(arguments: [("stop", 1), ("continue", 2)]) func aFailureStopsTheScriptUnlessItSaysOtherwise(
        sequel: String, failures: Int
    ) throws {
        let play = try play(
            "do: expect, frame: pong, within: 1s, otherwise: \(sequel)", "do: expect, frame: close, within: 1s")
        #expect(play.events("unanswered").map(\.time) == Array([1.04, 2.04].prefix(failures)))
        #expect(
            play.outcome[rule: "script.answer"]?.examples.map(\.party.node)
                == Array(repeating: NodeID(0), count: failures))
    }

    @Test func whatWasNotToComeFailsAtOnce() throws {
        let play = try play("do: send, frame: ping", "do: expect, frame: pong, absent: true")
        #expect(play.events("unanswered").map(\.time) == [0.06])
    }

    @Test func stopEndsTheRunAndFailsWhatWasDueLater() throws {
        let play = try Play(
            """
            duration: 1m
            nodes: {hub: {role: server}, app: {role: client}}
            timeline: [{who: app, do: connect}, {at: 10s, do: stop}, {at: 11s, who: app, do: disconnect}]
            expect: [connected == 1, {between: [5s, 30s], check: connected == 1}, {at: 20s, check: connected == 1}]
            """)
        #expect(play.outcome.end.description == "10s" && play.outcome.verdicts.map(\.passed) == [true, true, false])
    }

    @Test(arguments: [
        ("x: {role: peer}", "who: x, do: send, hex: 8", "'8' is not bytes"),
        ("x: {role: peer}", "who: x, do: expect, code: 4xx", "'4xx' is not a number or a range"),
        ("x: {role: peer}", "who: x, do: expect, rule: script.anser", "did you mean 'script.answer'?"),
        ("x: {role: client, defects: [append_rooster]}", "who: x, do: connect", "did you mean 'append_roster'?"),
        ("x: {role: backend, real: true}", "who: x, do: crash", "run with --target"),
        (
            "x: {role: client}", "who: x, do: publish, channel: a, event: e, socket_id: 1.1",
            "not a key of a client's 'publish'"
        ),
    ])
    func slipsAreNamed(node: String, step: String, message: String) throws {
        let scenario = try load("protocol: eventflit\n" + DefectTests.scenario("hub: {role: server}, " + node, [step]))
        #expect(
            scenario.diagnostics.count == 1 && scenario.diagnostics[0].message.contains(message),
            "\(scenario.diagnostics)")
    }
}
