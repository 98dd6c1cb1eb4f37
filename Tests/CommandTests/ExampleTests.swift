import Foundation
import Testing

struct ExampleTests {
    @Test func theAcceptanceScenariosAndTheExamplesPass() throws {
        let space = try Workspace()
        let result = try space.run([Workspace.fastest, "run", "Tests/Acceptance".inProject, "Scenarios".inProject])
        #expect(result.status == 0 && result.errors.isEmpty && !result.output.contains("warning"), "\(result.output)")
        #expect(try space.report().runs.count >= 8)
    }

    @Test func theScenarioInTheReadmePasses() throws {
        let readme = try String(contentsOfFile: "README.md".inProject, encoding: .utf8)
        let block = try #require(readme.components(separatedBy: "```").first { $0.hasPrefix("yaml\n") })
        let space = try Workspace()
        try space.write(String(block.dropFirst(5)), to: "readme.yaml")
        #expect(try space.run([Workspace.fastest, "run", "readme.yaml"]).status == 0)
    }
}
