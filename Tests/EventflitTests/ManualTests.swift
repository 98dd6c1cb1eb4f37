import Foundation
import SquallEventflit
import Testing

struct ManualTests {
    @Test func thePageNamesEveryOptionActionAndEvent() throws {
        let file = URL(filePath: #filePath).deletingLastPathComponent().appending(path: "../../docs/eventflit.md")
        let page = try String(contentsOf: file, encoding: .utf8)
        for role in Eventflit.description.roles {
            let section = try #require(page.components(separatedBy: "\n##").first { $0.hasPrefix("# \(role.name)\n") })
            #expect(role.options.map(\.name).filter { !section.contains("`\($0)`") } == [])
            #expect((role.actions.map(\.name) + role.events.map(\.name)).filter { !page.contains("`\($0)`") } == [])
        }
    }
}
