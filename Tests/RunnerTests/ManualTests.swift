import SquallCore
import SquallKit
import TestSupport
import Testing

/// The pages under docs/ say what the protocols' descriptions do.
struct ManualTests {
    @Test(arguments: Squall.protocols.indices) func thePagesNameEveryOptionActionAndEvent(index: Int) throws {
        let description = Squall.protocols[index]
        let (page, scripts) = (try text(of: "../docs/\(description.name).md"), try text(of: "../docs/scripts.md"))
        for role in description.roles {
            let sections = page.split(separator: "\n##").filter {
                $0.prefix { $0 != "\n" }.split(separator: " ").contains(role.name[...])
            }.joined()
            #expect(role.options.map(\.name).filter { !sections.contains("`\($0)`") } == [])
            let names = role.actions.flatMap { [$0.name] + $0.arguments.map(\.name) } + role.events.map(\.name)
            #expect(names.filter { !(page + (role.isScripted ? scripts : "")).contains("`\($0)`") } == [])
        }
    }
}
