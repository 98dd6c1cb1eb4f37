import SquallCore
import SquallScenario
import TestSupport
import Testing

struct LimitTests {
    static let start =
        "protocol: eventflit\nduration: 1h\nnodes:\n  hub: {role: server}\n  app: {role: client, count: 100}\n"

    func messages(_ rest: String, files: [String: String] = [:]) throws -> [String] {
        try load(Self.start + rest, files: files).diagnostics.map(\.message)
    }

    func lines(_ count: Int, _ line: (Int) -> String) -> String { (0..<count).map { line($0) + "\n" }.joined() }

    func list(of item: String, _ count: Int) -> String { "[" + String(repeating: item + ",", count: count) + "]" }

    @Test func aliasesOfALongTextAreWeighed() throws {
        let text = "description: [&long \(String(repeating: "x", count: 100_000)), \(list(of: "*long", 700))]"
        #expect(try messages(text) == ["this expands to more than 64MiB of text; use fewer aliases, or 'size'"])
    }

    @Test func parametersThatDoubleAreWeighedTogether() throws {
        let doubling = "params:\n  p0: xxxxxxxx\n" + lines(20) { "  p\($0 + 1): $p\($0)$p\($0)" }
        #expect(try messages(doubling + "description: $p20") == [])
        #expect(
            try messages(doubling + lines(50) { "  q\($0): $p20" })
                == ["with this, variables expand to more than 64MiB of text; use 'size'"])
    }

    @Test func definitionsAreCountedAndSoIsTheirChain() throws {
        func chain(_ length: Int) -> String {
            "params:\n" + lines(length - 1) { "  p\($0): $p\($0 + 1)" } + "  p\(length - 1): 1\nname: $p0"
        }
        #expect(try messages(chain(32)) == [])
        #expect(try messages(chain(40)) == ["'p0' is defined by way of over 32 later ones; move it below them"])
        #expect(try messages(chain(1001)) == ["there are 1001 definitions in one place; the most is 1000"])
    }

    @Test func nodesStepsAndExpectationsAreCounted() throws {
        #expect(
            try messages(lines(4999) { "  n\($0): {role: client}" })
                == ["there are 5001 entries under 'nodes', not counting members; the most is 5000"])
        #expect(try messages("timeline: " + list(of: "a", 100_001)) == ["there are 100001 steps; the most is 100000"])
        #expect(
            try messages("expect: " + list(of: "a", 100_001)) == ["there are 100001 expectations; the most is 100000"])
    }

    @Test func deepIncludesAreNotCalledACircle() throws {
        func files(_ depth: Int) -> [String: String] {
            Dictionary(uniqueKeysWithValues: (1...depth).map { ("\($0)", $0 == depth ? "" : "include: \($0 + 1)") })
        }
        #expect(try messages("include: 1", files: files(32)) == [])
        #expect(
            try messages("include: 1", files: files(33)) == [
                "includes go more than 32 files deep here; list them side by side"
            ])
    }

    @Test func readingStopsAfterAHundredErrors() throws {
        let messages = try messages(lines(500) { "key\($0): 1" })
        #expect(messages.count == 101 && messages[100].hasPrefix("there are more than 100 errors"))
    }

    @Test func theRangesOfAnAxisAreCountedTogether() throws {
        #expect(
            try messages("params: {a: 1}\nsweep: {vary: {a: [1..60000, 60001..120000]}}")
                == ["'a' has more than 100000 values; list fewer"])
    }

    @Test(arguments: [
        ("{who: app, every: 10us, do: connect}", true), ("{who: app, rate: 100000/s, do: connect}", true),
        ("{who: app, every: 1s, burst: 100000, do: connect}", true),
        ("{who: 1 of app, every: 10us, do: connect}", false),
        ("{who: app, rate: 100000/s, times: 5, do: connect}", false),
        ("{who: app, every: 10us, until: 1s, do: connect}", false),
        ("{who: app, every: 10us, do: connect}, {at: 1s, do: stop}", false),
    ])
    func aStepMayNotAskForDaysOfWork(steps: String, isRefused: Bool) throws {
        let refusal =
            "this step makes more than 10000000000 calls; repeat it less often, or end it with 'times' or 'until'"
        #expect(try messages("timeline: [\(steps)]") == (isRefused ? [refusal] : []))
    }
}
