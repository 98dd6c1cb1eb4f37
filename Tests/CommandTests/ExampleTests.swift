import Foundation
import Testing

struct ExampleTests {
    @Test func theAcceptanceScenariosAndTheExamplesPass() throws {
        let space = try Workspace()
        let result = try space.run([Workspace.fastest, "run", "Tests/Acceptance".inProject, "Scenarios".inProject])
        #expect(result.errors == "")
        #expect(result.status == 0 && !result.output.contains("warning"), "\(result.output)")
        #expect(try space.report().runs.count >= 8)
    }

    @Test(arguments: [
        ("README.md", "run"), ("docs/scripts.md", "run"), ("docs/databridges.md", "run"),
        ("docs/migratorydata.md", "run"), ("docs/bridgefy.md", "run"), ("docs/world.md", "run"),
        ("docs/convertigo.md", "run"), ("docs/exploring.md", "explore --seeds 30"),
        ("docs/real-peers.md", "validate --serve"),
    ])
    func theScenarioOnAPageWorks(page: String, command: String) throws {
        let text = try String(contentsOfFile: page.inProject, encoding: .utf8)
        let block = try #require(text.components(separatedBy: "```").first { $0.hasPrefix("yaml\n") })
        let space = try Workspace()
        try space.write(String(block.dropFirst(5)), to: "page.yaml")
        #expect(try space.run([Workspace.fastest] + command.components(separatedBy: " ") + ["page.yaml"]).status == 0)
    }
}
