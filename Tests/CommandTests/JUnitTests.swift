import Foundation
import Testing

/// junit.xml has only the elements and attributes that Jenkins's xUnit plugin allows, each in its place.
struct JUnitTests {
    /// Each element's parent, and the attributes that it must have and may have.
    static let structure: [(name: String, parent: String?, required: [String], optional: [String])] = [
        ("testsuites", nil, [], ["name", "tests", "failures", "errors"]),
        ("testsuite", "testsuites", ["name", "tests", "failures", "errors"], ["skipped", "file"]),
        ("properties", "testsuite", [], []), ("property", "properties", ["name", "value"], []),
        ("testcase", "testsuite", ["name"], ["classname"]), ("failure", "testcase", [], ["message"]),
        ("error", "testcase", [], ["message"]), ("skipped", "testcase", [], ["message"]),
    ]

    let space: Workspace

    init() throws {
        space = try Workspace()
        let faulty = SweepTests.scenario.replacing("role: server", with: "role: server, defects: reuse_socket_id")
        try space.write(faulty.replacing("20s", with: "1ms"), to: "a.yaml")
        try space.write("a\neventflit.connect.greeting", to: "known.txt")
    }

    private func query(_ path: String) throws -> String {
        try space.run(["xmllint", "--xpath", path, "o/junit.xml"]).output.trimmingCharacters(in: .newlines)
    }

    @Test(arguments: [
        ["run a.yaml"], ["run a.yaml --known-failures known.txt"], ["sweep a.yaml --seeds 1"],
        ["sweep a.yaml --search viewers=1,2 --seeds 1"], ["explore a.yaml --seeds 1 --shrink 1s"],
        ["run a.yaml --shard 1/1 --out s", "merge s"],
    ])
    func everyCommandKeepsToTheSchema(commands: [String]) throws {
        for command in commands { try space.squall(line: command + (command.contains("--out") ? "" : " --out o")) }
        let sound = Self.structure.map { name, parent, required, optional in
            let allowed = (["false()"] + (required + optional).map { "name() = '\($0)'" }).joined(separator: " or ")
            let conditions =
                ["self::\(name)", parent.map { "parent::\($0)" } ?? "not(parent::*)", "not(@*[not(\(allowed))])"]
                + required.map { "@" + $0 }
            return "(\(conditions.joined(separator: " and ")))"
        }
        #expect(try query("count(//*[not(\(sound.joined(separator: " or ")))])") == "0")
        #expect(try query("concat(//testsuite/@file, ' ', count(//failure) > 0)") == "a.yaml true")
    }
}
