import SquallCore
import SquallExplore
import SquallKit
import SquallScenario
import SquallWorkers
import Testing

struct ShrinkTests {
    func shrunk(_ text: String) throws -> String {
        func run(_ document: ScenarioDocument, limit: Int) throws -> RunResult {
            try RunResult(document.scenario(Squall.protocols), workLimit: limit)
        }
        let document = try ScenarioDocument(text: text, files: [:]).unfolded(seed: 1, Squall.protocols)
        let symptom = try #require(try run(document, limit: .max).symptoms.first)
        var shrinker = try #require(try Shrinker(document, showing: symptom, Squall.protocols, run: run))
        try shrinker.shrink()
        return shrinker.document.text
    }

    @Test func onlyWhatMattersIsLeft() throws {
        let text = try shrunk(
            """
            protocol: convertigo
            duration: 20m
            nodes:
              hub: {role: server, link: lan, options: {session_timeout: 1m}}
              other: {role: client, count: 4}
              app: {role: client, count: 9, link: 3g, defects: [no_uuid, lose_last_write], options: {retries: 2}}
            timeline:
              - {at: 3s, every: 4m, who: other, do: call, requestable: .a}
              - {at: 101.7s, every: 61s, who: app.5-8, do: call, requestable: "fs://db.post", params: {a: 1, b: [2, 3]}}
              - {at: 200s, who: hub, do: freeze, for: 7s}
              - {at: 731.234s, who: app.7, do: crash, for: 12.5s}
            expect: [calls > 0]
            """)
        #expect(
            text == """
                protocol: convertigo
                duration: 1s
                nodes:
                  app: {role: client, defects: [lose_last_write]}
                timeline:
                  - {who: app, do: call, requestable: "fs://db.post"}
                  - {who: app.0, do: crash, for: 1s}

                """)
    }

    @Test func aFailedExpectationKeepsItsCauseAndItsTimeToRecover() throws {
        let text = try shrunk(
            """
            protocol: eventflit
            duration: 3m
            nodes: {hub: {role: server}, app: {role: client, options: {reconnect_attempts_max: 2}}}
            timeline:
              - {who: app, do: connect}
              - {at: 20s, who: app, do: subscribe, channel: a}
              - {at: 30s, who: hub, do: crash, for: 30s}
            expect: [connected == 1]
            """)
        #expect(
            text.contains("reconnect_attempts_max: 2") && text.contains("do: connect") && !text.contains("subscribe"))
        // The original left two minutes after its fault.
        let duration = try #require(text.firstMatch(of: /duration: (\d+)s/).flatMap { Int($0.1) })
        #expect((122..<180).contains(duration) && text.contains("{who: hub, do: crash, for: 2s}"), "\(text)")
    }

    @Test func anExpectationThatFailsByItselfOnlyLosesItsFaults() throws {
        let text = try shrunk(
            """
            protocol: eventflit
            duration: 1m
            nodes: {hub: {role: server}, app: {role: client, count: 2}}
            timeline: [{who: app, do: connect}, {at: 5s, who: hub, do: freeze, for: 1s}, {at: 9s, who: app, do: disconnect}]
            expect: [connected == 2]
            """)
        #expect(text.contains("do: connect") && text.contains("do: disconnect") && !text.contains("freeze"))
    }

    @Test func whatYAMLForbidsIsEscaped() throws {
        let text = try ScenarioDocument(
            text: #"name: "a\x7f\N\L\uFEFF""# + "\nparams:\n  a:\n    -\n    - 1", files: [:]
        )
        .text
        #expect(text == #"name: "a\u007f\u0085\u2028\ufeff""# + "\nparams:\n  a: [null, 1]\n")
        let again = try ScenarioDocument(text: text, files: [:])
        #expect(again.text == text)
    }
}
