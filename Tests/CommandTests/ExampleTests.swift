import Foundation
import Testing

struct ExampleTests {
    @Test func theAcceptanceScenariosAndTheExamplesPass() throws {
        let space = try Workspace()
        let result = try space.run([Workspace.program, "run", "Tests/Acceptance".inProject, "Scenarios".inProject])
        #expect(result.errors == "")
        #expect(result.status == 0 && !result.output.contains("warning"), "\(result.output)")
        #expect(try space.report().runs.count >= 8)
    }

    @Test(arguments: ["eventflit", "databridges", "migratorydata", "convertigo", "bridgefy"])
    func theReferenceIsUpToDate(name: String) throws {
        let page = try String(contentsOfFile: "docs/reference/\(name).md".inProject, encoding: .utf8)
        let isCurrent = try Workspace().squall("explain", name, "--markdown").output == page
        #expect(isCurrent, "run make reference")
    }
}
