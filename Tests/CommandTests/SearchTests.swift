import Foundation
import Testing

/// `sweep --search` finds where verdicts change, and speaks only of what it tried.
struct SearchTests {
    /// It passes for `apps` from `low` to `high`.
    static let scenario = """
        protocol: eventflit
        duration: 1s
        params: {apps: 1, low: 0, high: 99}
        nodes: {hub: {role: server}, app: {role: client, count: $apps}}
        timeline: [{who: app, do: connect}]
        expect: [connected >= $low, connected <= $high]
        sweep: {seeds: 1}

        """

    let space: Workspace

    init() throws {
        space = try Workspace()
        try space.write(Self.scenario, to: "a.yaml")
    }

    @discardableResult private func search(_ values: String, holding range: ClosedRange<Int>, out: String = "o") throws
        -> Workspace.Result
    {
        try space.squall(
            line:
                "sweep a.yaml --search apps=\(values) --set low=\(range.lowerBound) --set high=\(range.upperBound) --out \(out)"
        )
    }

    @Test(arguments: [
        ("1..16", 0...99, "holds up to apps=16, the last value; tried 5 values from 1 to 16"),
        ("1..16", 0...5, "holds up to apps=5, and fails at 6; tried 5 values from 1 to 9"),
        ("1..16", 0...1, "holds up to apps=1, and fails at 2; tried 5 values from 1 to 9"),
        ("1..16", 3...99, "holds from apps=3 upwards, and fails at 2; tried 6 values from 1 to 16"),
        ("1..16", 16...99, "holds from apps=16 upwards, and fails at 15; tried 5 values from 1 to 16"),
        ("1..16", 3...6, "holds from apps=3 to 6, and fails at 2 and 7; tried 8 values from 1 to 16"),
        ("1..16", 50...99, "no apps that was tried holds: 6 values from 1 to 16"),
        ("16..1", 5...99, "holds down to apps=5, and fails at 4; tried 5 values from 16 to 4"),
        ("16..1", 0...5, "holds from apps=5 downwards, and fails at 6; tried 6 values from 16 to 1"),
        ("5,1,9", 0...5, "holds as far as apps=1, and fails at 9; tried 3 values from 5 to 9"),
        ("4", 0...99, "holds at apps=4, the only value tried"), ("4", 50...99, "fails at apps=4, the only value tried"),
    ])
    func itSaysWhatItFoundAndTried(values: String, range: ClosedRange<Int>, account: String) throws {
        let result = try search(values, holding: range)
        #expect(result.output.contains("\n\(account)\n"), "\(result.output)")
        #expect(result.status == (range.lowerBound == 50 ? 1 : 0))
        #expect(try space.text("o/junit.xml").contains(account) && !space.text("o/summary.md").contains("all passed"))
    }

    @Test func everyBoundaryIsFoundWithinTheRunsThatWerePromised() throws {
        let words = "sweep a.yaml --vary low=1..8 --vary high=1..7 --search apps=1..7 --out o"
        #expect(try space.squall(line: words + " --dry-run").output.hasSuffix("At most \(56 * 7) runs\n"))
        #expect(try space.squall(line: words).status == 1)
        let report = try JSONSerialization.jsonObject(with: space.read("o/report.json")) as? [String: Any]
        let limits = try #require((report?["sweep"] as? [String: Any])?["search"] as? [[String: Any]])
        try #require(limits.count == 56)
        for (index, limit) in limits.enumerated() {
            let (low, high) = (index / 7 + 1, index % 7 + 1)
            let found = ["fails_before", "first_passing", "last_passing", "fails_after"].map {
                (limit[$0] as? [String: Any])?["number"] as? Int
            }
            // Between two failing ends, only the middle and what lies towards the first are looked at.
            let isSeen = [1, 7, 4, 3, 2].contains { low <= $0 && $0 <= high }
            let due: [Int?] = [low > 1 ? low - 1 : nil, low, high, high < 7 ? high + 1 : nil]
            #expect(found == (isSeen ? due : [nil, nil, nil, nil]), "\(low) to \(high)")
        }
    }

    @Test func aSummaryHasATableForEitherBoundary() throws {
        try search("1..16", holding: 3...6)
        let summary = try space.text("o/summary.md")
        #expect(summary.contains("| holds from apps | fails at apps |\n|---|---|\n| 3 | 2 |"))
        #expect(summary.contains("| holds up to apps | fails at apps |\n|---|---|\n| 6 | 7 |"))
    }

    @Test func aToleranceOnTheAxisCoversEitherBoundary() throws {
        for (out, low) in [("any", 0), ("four", 4), ("six", 6)] { try search("1..8", holding: low...99, out: out) }
        for (words, status) in [
            ("four four --tolerance apps=0", 0), ("four six --tolerance apps=1", 1), ("four six --tolerance apps=2", 0),
            ("any four --tolerance apps=1", 1), ("four six --tolerance latency.p99=5%", 2),
        ] as [(String, Int32)] {
            #expect(try space.squall(line: "compare " + words).status == status, "\(words)")
        }
    }
}
