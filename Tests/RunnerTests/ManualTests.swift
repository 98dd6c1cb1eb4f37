import SquallCore
import SquallKit
import TestSupport
import Testing

/// The written pages under docs/ keep up with the protocols' descriptions.
struct ManualTests {
    @Test(arguments: Squall.protocols.indices) func aProtocolsPageLinksToEachRolesReference(index: Int) throws {
        let description = Squall.protocols[index]
        let page = try text(of: "../docs/\(description.name).md")
        let links = description.roles.filter { !$0.isScripted }.map { "(reference/\(description.name).md#\($0.name))" }
        #expect(links.filter { !page.contains($0) } == [])
    }

    @Test func thePageOnScriptsNamesEveryStepAndKey() throws {
        let page = try text(of: "../docs/scripts.md")
        let actions = Squall.protocols.flatMap(\.roles).filter(\.isScripted).flatMap(\.actions)
        let names = actions.flatMap { [$0.name] + $0.arguments.map(\.name) }
        #expect(!names.isEmpty)
        #expect(names.filter { !page.contains("`\($0)`") } == [])
    }
}
