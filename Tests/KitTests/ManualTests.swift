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

    @Test func theTablesOfRulesAndDefectsAreTheDescriptions() throws {
        let page = try text(of: "../docs/rules.md").replacing("`* |", with: "` |").lowercased()
        let rules = Squall.protocols.flatMap(\.rules).map { "| `\($0.id)` | \($0.party) | \($0.level) \($0.demand) |" }
        #expect(rules.filter { !page.contains($0.lowercased()) } == [])
        for role in Squall.protocols.flatMap(\.roles) {
            for defect in role.defects {
                let rows = page.split(separator: "\n").filter {
                    $0.hasPrefix("| `\(defect.name)` |") && $0.split(separator: "|")[1].contains(role.name)
                }
                #expect(
                    rows.contains { $0.hasSuffix("| \(defect.help) | `\(defect.rule.id)` |".lowercased()) },
                    "\(defect.name)")
            }
        }
    }
}
