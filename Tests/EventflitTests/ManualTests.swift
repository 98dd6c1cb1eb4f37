import Foundation
import SquallCore
import SquallEventflit
import Testing

struct ManualTests {
    static let project = URL(filePath: #filePath).deletingLastPathComponent().appending(path: "../..")

    func text(_ path: String) throws -> String {
        try String(contentsOf: Self.project.appending(path: path), encoding: .utf8)
    }

    @Test func thePagesNameEveryOptionActionAndEvent() throws {
        let (page, scripts) = (try text("docs/eventflit.md"), try text("docs/scripts.md"))
        for role in Eventflit.description.roles {
            let section = try #require(page.components(separatedBy: "\n##").first { $0.hasPrefix("# \(role.name)\n") })
            #expect(role.options.map(\.name).filter { !section.contains("`\($0)`") } == [])
            let names = role.actions.flatMap { [$0.name] + $0.arguments.map(\.name) } + role.events.map(\.name)
            #expect(names.filter { !(page + (role.isScripted ? scripts : "")).contains("`\($0)`") } == [])
        }
    }

    @Test func theTablesOfRulesAndDefectsAreTheDescriptions() throws {
        let page = try text("docs/rules.md").replacing("`* |", with: "` |").lowercased()
        let rules = Eventflit.description.rules.map { "| `\($0.id)` | \($0.party) | \($0.level) \($0.demand) |" }
        let defects = Eventflit.description.roles.flatMap { role in
            role.defects.map { "| `\($0.name)` | \(role.name) | \($0.help) | `\($0.rule.id)` |" }
        }
        #expect((rules + defects).filter { !page.contains($0.lowercased()) } == [])
    }

    @Test func whatTheGuidesTableCitesExists() throws {
        let table = try #require(
            try text("docs/eventflit.md").components(separatedBy: "\n## ").first { $0.hasPrefix("The SDK's guide") })
        let cited = table.split(separator: "\n").filter { $0.hasPrefix("| ") }.dropFirst()
            .flatMap { $0.split(separator: "|").last?.matches(of: /`(.+?)`/).map { String($0.1) } ?? [] }
        let scenarios = try FileManager.default.subpathsOfDirectory(
            atPath: Self.project.appending(path: "Scenarios").path)
        let tests = try ["Connection", "Feature"].map { try text("Tests/EventflitTests/\($0)Tests.swift") }.joined()
        #expect(cited.count > 20)
        #expect(
            cited.filter { name in !scenarios.contains { $0.hasSuffix("/" + name) } && !tests.contains("func \(name)(")
            } == [])
    }
}
