import SquallCodecs
import SquallCore
import SquallModel

/// junit.xml: a suite for each run, with a case for reaching the end, each expectation and each rule that was exercised.
///
/// It keeps to the schema of Jenkins's xUnit plugin, which allows `file` and `skipped` only on a suite.
package enum JUnitReport {
    struct Case {
        enum Problem: String {
            case failure, error, skipped

            var countName: String { self == .skipped ? rawValue : rawValue + "s" }
        }

        let name: String
        var problem: (kind: Problem, message: String, detail: String)?
    }

    package struct Suite {
        let name: String
        let id: String
        let file: String
        let properties: [(String, String)]
        let cases: [Case]
    }

    package static func encode(_ runs: [RunReport], stale: [KnownFailures.Entry]) -> Bytes {
        merge([runs.map(suite)], stale: stale)
    }

    /// The suites of the runs in what ``encode(_:stale:)`` wrote, or else nil.
    package static func suites(in document: Bytes, ofRuns count: Int) -> [Suite]? {
        guard let root = try? XMLElement(parsing: document), root.children.count >= count else { return nil }
        return root.children.prefix(count).map(Suite.init)
    }

    /// Those of each shard, in the order of the shards.
    package static func merge(_ shards: [[Suite]], stale: [KnownFailures.Entry]) -> Bytes {
        var suites = shards.interleaved
        if let file = stale.first?.position.file {
            let cases = stale.map {
                Case(
                    name: $0.id, problem: (.failure, $0.message, "\($0.position): \($0.message)"))
            }
            suites.append(Suite(name: "Known failures", id: "known-failures", file: file, properties: [], cases: cases))
        }
        return document(suites)
    }

    /// A case for the search itself, and one for each finding.
    package static func encode(_ explorations: [StoredExploration]) -> Bytes {
        document(
            explorations.map { exploration in
                let search = Case(
                    name: "explores its seeds", problem: exploration.isInterrupted ? (.error, "interrupted", "") : nil)
                let findings = exploration.findings.map { finding in
                    let message = "\(finding.seedLabel): \(finding.message)"
                    let detail = (finding.files.prefix(1) + finding.story).joined(separator: "\n")
                    return Case(name: finding.subject, problem: (finding.fails ? .failure : .skipped, message, detail))
                }
                let scenario = exploration.scenario
                return Suite(
                    name: scenario.name, id: scenario.id, file: scenario.file,
                    properties: [("seeds", String(exploration.seedCount))], cases: [search] + findings)
            })
    }

    package static func encode(_ sweep: Sweep) -> Bytes {
        let cases = sweep.verdicts.map { name, failures in
            Case(name: name, problem: failures.first.map { (.failure, $0, failures.joined(separator: "\n")) })
        }
        let limits = sweep.limits.map { (sweep.subject(at: $0.coordinates), $0.account) }
        return document([Suite(name: sweep.name, id: sweep.id, file: sweep.file, properties: limits, cases: cases)])
    }

    private static func document(_ suites: [Suite]) -> Bytes {
        let lines =
            [
                #"<?xml version="1.0" encoding="UTF-8"?>"#,
                "<testsuites\(attributes([("name", "squall")] + counts([.failure, .error], in: suites.flatMap(\.cases))))>",
            ]
            + suites.flatMap(lines) + ["</testsuites>\n"]
        return Bytes(lines.joined(separator: "\n"))
    }

    private static func suite(_ run: RunReport) -> Suite {
        let (outcome, failure) = (run.outcome, run.isKnownFailure ? Case.Problem.skipped : .failure)
        let closing = run.lastWordsOfPrograms + ["Repeat with: " + run.command]
        func detail(_ lines: [String]) -> String { (lines + closing).joined(separator: "\n") }
        let ending = Case(
            name: "runs to its end",
            problem: outcome.interruption.map {
                (outcome.isSkipped ? .skipped : .error, $0.message, detail([$0.message]))
            })
        let expectations = outcome.verdicts.map { verdict in
            Case(
                name: verdict.expected,
                problem: verdict.passed
                    ? nil : (failure, verdict.message, detail(["\(verdict.position): \(verdict.message)"])))
        }
        // A broken should-rule has not passed, and fails nothing.
        let rules = outcome.rules.filter { $0.all.verdict != .idle }.map { result in
            let problem = result.examples.first.map { violation in
                (
                    result.fails ? failure : .skipped, run.story(of: violation),
                    detail([result.rule.sentence] + violation.wire.map(run.line))
                )
            }
            return Case(
                name: result.rule.id,
                problem: problem ?? result.excuse.map { (.skipped, "not judged: " + $0, "") })
        }
        let connections = (outcome.capture?.blindSpots ?? []).map {
            Case(name: "connections: " + $0.kind.rawValue, problem: (.skipped, "not judged: " + $0.sentence, ""))
        }
        let identity = outcome.isRepeatable ? ("digest", outcome.digest.hex) : ("repeatable", "false")
        return Suite(
            name: run.plan.name, id: run.id, file: run.file, properties: [("seed", String(run.plan.seed)), identity],
            cases: [ending] + connections + expectations + rules)
    }

    private static func counts(_ kinds: [Case.Problem], in cases: [Case]) -> [(String, String)] {
        [("tests", String(cases.count))]
            + kinds.map { kind in (kind.countName, String(cases.count { $0.problem?.kind == kind })) }
    }

    private static func lines(_ suite: Suite) -> [String] {
        let properties = suite.properties.map { "      <property\(attributes([("name", $0), ("value", $1)]))/>" }
        let cases = suite.cases.map { item in
            let start = "    <testcase\(attributes([("classname", suite.id), ("name", item.name)]))"
            guard let (kind, message, detail) = item.problem else { return start + "/>" }
            return
                "\(start)>\n      <\(kind)\(attributes([("message", message)]))>\(escaped(detail))</\(kind)>\n    </testcase>"
        }
        let head =
            [("name", suite.name), ("file", suite.file)] + counts([.failure, .error, .skipped], in: suite.cases)
        return ["  <testsuite\(attributes(head))>", "    <properties>"] + properties
            + ["    </properties>"] + cases + ["  </testsuite>"]
    }

    private static func attributes(_ pairs: [(String, String)]) -> String {
        pairs.map { " \($0)=\"\(escaped($1))\"" }.joined()
    }

    private static func escaped(_ text: String) -> Bytes { Bytes(text).escapedForXML }
}

extension JUnitReport.Suite {
    fileprivate init(_ element: XMLElement) {
        func text(_ name: Bytes, of element: XMLElement?) -> String { element?[attribute: name]?.text ?? "" }
        let cases = element.children.dropFirst().map { item in
            let problem = item.children.first.flatMap { child in
                JUnitReport.Case.Problem(rawValue: child.name.text).map {
                    ($0, text("message", of: child), child.text.text)
                }
            }
            return JUnitReport.Case(name: text("name", of: item), problem: problem)
        }
        let properties = (element.children.first?.children ?? []).map { (text("name", of: $0), text("value", of: $0)) }
        // The shards of release 0.1.0 name the file in each case, of which the first is always the scenario's own.
        let holder = element[attribute: "file"] == nil ? element.children.dropFirst().first : element
        self.init(
            name: text("name", of: element), id: text("classname", of: element.children.last),
            file: text("file", of: holder), properties: properties,
            cases: cases)
    }
}
