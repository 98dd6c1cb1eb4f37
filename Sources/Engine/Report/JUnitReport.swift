import SquallCore

/// junit.xml: a suite for each run, and a case for each expectation and for the run reaching its end.
package enum JUnitReport {
    package static func encode(_ runs: [RunReport]) -> Bytes {
        let lines =
            [
                #"<?xml version="1.0" encoding="UTF-8"?>"#,
                "<testsuites\(attributes([("name", "squall")] + counts(runs)))>",
            ]
            + runs.flatMap(suite) + ["</testsuites>\n"]
        return Bytes(lines.joined(separator: "\n"))
    }

    private static func counts(_ runs: [RunReport]) -> [(String, String)] {
        let verdicts = runs.flatMap(\.outcome.verdicts)
        return [
            ("tests", String(verdicts.count + runs.count)), ("failures", String(verdicts.count { !$0.passed })),
            ("errors", String(runs.count { $0.outcome.interruption != nil })),
        ]
    }

    private static func suite(_ run: RunReport) -> [String] {
        func testCase(_ name: String, file: String, problem: (tag: String, message: String, detail: String)?) -> String
        {
            let start = "    <testcase\(attributes([("classname", run.id), ("name", name), ("file", file)]))"
            guard let (tag, message, detail) = problem else { return start + "/>" }
            let body = escaped(detail) + "\nRepeat with: " + escaped(run.command)
            return "\(start)>\n      <\(tag)\(attributes([("message", message)]))>\(body)</\(tag)>\n    </testcase>"
        }
        let properties = [("seed", String(run.plan.seed)), ("digest", run.outcome.digest.hex)].map {
            "      <property\(attributes([("name", $0), ("value", $1)]))/>"
        }
        let cases = run.outcome.verdicts.map { verdict in
            let detail = "\(verdict.position): \(verdict.message)"
            return testCase(
                verdict.expected, file: verdict.position.file,
                problem: verdict.passed ? nil : ("failure", verdict.message, detail))
        }
        let ending = testCase(
            "runs to its end", file: run.file,
            problem: run.outcome.interruption.map { ("error", $0.message, $0.message) })
        return ["  <testsuite\(attributes([("name", run.plan.name)] + counts([run])))>", "    <properties>"]
            + properties
            + ["    </properties>", ending] + cases + ["  </testsuite>"]
    }

    private static func attributes(_ pairs: [(String, String)]) -> String {
        pairs.map { " \($0)=\"\(escaped($1))\"" }.joined()
    }

    /// XML 1.0 has no way to write most control characters, so those are replaced.
    private static func escaped(_ text: String) -> String {
        text.unicodeScalars.map { scalar -> String in
            switch scalar {
            case "&": "&amp;"
            case "<": "&lt;"
            case ">": "&gt;"
            case "\"": "&quot;"
            case "\t", "\n", "\r": "&#\(scalar.value);"
            case "\0"..<" ", "\u{fffe}", "\u{ffff}": "\u{fffd}"
            default: String(scalar)
            }
        }.joined()
    }
}
