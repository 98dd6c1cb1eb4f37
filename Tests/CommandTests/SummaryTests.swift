import Foundation
import Testing

/// sweep.csv, the Markdown and the annotations, as Python's reader of CSV and GitHub's own Markdown parser see them.
struct SummaryTests {
    static let texts = [
        "</script><img onerror=alert(1) src=x>", "]]>", "=1+1", "@team", "a|b\\|c",
        "`` ` **x** [y](z) www.example.com #1",
        "::error::x ##[error]y 100%0A", "\"a\"\n::warning::b",
    ]

    let space: Workspace

    init() throws {
        space = try Workspace()
        let values = String(decoding: try JSONEncoder().encode(Self.texts), as: UTF8.self)
        let scenario = SweepTests.scenario.components(separatedBy: "sweep:")[0]
        try space.write(scenario + "sweep: {vary: {label: \(values)}, seeds: 1}", to: "a, b.yaml")
    }

    private func onGitHub(_ arguments: String...) throws -> [String] {
        try space.run(["env", "GITHUB_ACTIONS=true", Workspace.program] + arguments).output.components(
            separatedBy: "\n")
    }

    private func expectCellsToBeText(in file: String, _ expected: [String]) throws {
        let html = try space.run([
            "cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough", file,
        ])
        let tags = Set(html.output.matches(of: /<([a-z0-9]+)/).map { String($0.1) })
        #expect(tags == ["h3", "p", "strong", "table", "thead", "tbody", "tr", "th", "td", "code"])
        for text in expected {
            let escaped = [("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("\n", " ")].reduce(text) {
                $0.replacing($1.0, with: $1.1)
            }
            #expect(html.output.contains("<td><code>\(escaped)</code></td>"), "\(text)")
        }
    }

    @Test func valuesStayTextInEveryFile() throws {
        try space.squall("sweep", "a, b.yaml", "--out", "old")
        try space.squall("sweep", "a, b.yaml", "--out", "new", "--set", "limit=1ms")
        let reader = "import csv, json; print(json.dumps([r['label'] for r in csv.DictReader(open('new/sweep.csv'))]))"
        let cells = try JSONDecoder().decode(
            [String].self, from: Data(space.run(["python3", "-c", reader]).output.utf8))
        #expect(cells == Self.texts.map { "=@".contains($0.prefix(1)) ? "'" + $0 : $0 })
        let query = "string(//testcase[2][failure]/@name)"
        #expect(try space.run(["xmllint", "--xpath", query, "new/junit.xml"]).output == "label=]]>\n")

        try expectCellsToBeText(in: "new/summary.md", Self.texts)
        try space.squall(line: "compare old new")
        try expectCellsToBeText(in: "Reports/latest/comparison.md", Self.texts.map { "label=" + $0 })
    }

    @Test func aSummaryHasTheFiguresOfARunAndTheLimitOfASearch() throws {
        try space.write(SweepTests.scenario.replacing(", link: lte", with: ""), to: "a.yaml")
        try space.squall(line: "run a.yaml --out ran")
        #expect(try space.text("ran/summary.md").contains("| a | a | passed | 12 | 0 | 3ms |"))
        try space.squall(line: "sweep a.yaml --vary limit=2ms --search viewers=1..3 --seeds 1 --out searched")
        let limit = "| limit | holds up to viewers | fails at viewers |\n|---|---|---|\n| 2ms | 2 | 3 |"
        #expect(try space.text("searched/summary.md").contains(limit))
    }

    @Test func onlyFailuresAreCommandsToGitHubActions() throws {
        let lines = try onGitHub("sweep", "a, b.yaml", "--set", "limit=1ms")
        let commands = lines.filter { $0.drop(while: \.isWhitespace).hasPrefix("::") || $0.contains("##[") }
        try #require(commands.count == Self.texts.count)
        #expect(commands.allSatisfy { $0.hasPrefix("::error file=a%2C b.yaml,title=label=") })
        #expect(commands[6].contains("=%3A%3Aerror%3A%3Ax ##[error]y 100%250A::seed 1: latency.max <= 1ms"))
        #expect(commands[7].contains("=\"a\"%0A%3A%3Awarning%3A%3Ab::seed 1"))
    }

    @Test(arguments: [10, 11, 200]) func noFailureIsLostToTheLimitOfTenAnnotations(count: Int) throws {
        let head = "protocol: eventflit\nduration: 1s\nnodes: {hub: {role: server}}\nexpect:\n"
        try space.write(head + (1..<count).map { "  - connected == \($0)\n" }.joined(), to: "many.yaml")
        try space.write(head + "  - missed == 1", to: "one.yaml")
        let commands = try onGitHub("run", "many.yaml", "one.yaml").filter { $0.hasPrefix("::") }
        try #require(commands.count == 10)
        #expect(commands.count { $0.hasPrefix("::error file=one.yaml") } == 1)
        guard count > 10 else { return #expect(commands.allSatisfy { $0.hasPrefix("::error file=") }) }
        #expect(commands[9].contains("::\(count - 9) more failures, of \(count) in all") && commands[9].count < 4096)
        #expect(commands[9].contains("%0Amany: expected connected == 10;"))
    }

    @Test func aHeadlineSaysThatAllPassedOnlyIfTheyDid() throws {
        try space.write(SweepTests.scenario, to: "a.yaml")
        try space.write("a", to: "known.txt")
        for (words, headline) in [
            ("run a.yaml", "all passed"), ("run a.yaml --shard 2/2", "nothing was run"),
            ("run a.yaml --set limit=1ms --known-failures known.txt", "0 passed, 1 failed as known"),
        ] {
            try space.squall(line: words)
            #expect(try space.text("Reports/latest/summary.md").hasPrefix("### Squall: \(headline)\n"))
        }
    }

    @Test func anAnnotationPointsAtItsExpectation() throws {
        let annotation = "::error file=a%2C b.yaml,line=13,col=5,title=a%2C b::expected latency.max <= 1ms; seen: "
        #expect(try onGitHub("run", "./a, b.yaml", "--set", "limit=1ms").count { $0.hasPrefix(annotation) } == 1)
        #expect(try space.text("Reports/latest/summary.md").hasPrefix("### Squall: 1 failure\n"))
        #expect(try !space.squall("run", "a, b.yaml", "--set", "limit=1ms").output.contains("::"))
        #expect(try onGitHub("run", "a, b.yaml").allSatisfy { !$0.contains("::") })
    }
}
