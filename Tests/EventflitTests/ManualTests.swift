import Foundation
import TestSupport
import Testing

struct ManualTests {
    @Test func whatTheGuidesTableCitesExists() throws {
        let table = try #require(
            try text(of: "../docs/eventflit.md").components(separatedBy: "\n## ").first {
                $0.hasPrefix("The SDK's guide")
            })
        let cited = table.split(separator: "\n").filter { $0.hasPrefix("| ") }.dropFirst()
            .flatMap { $0.split(separator: "|").last?.matches(of: /`(.+?)`/).map { String($0.1) } ?? [] }
        let scenarios = try FileManager.default.subpathsOfDirectory(
            atPath: scenariosFolder)
        let tests = try ["Connection", "Feature"].map { try text(of: "../Tests/EventflitTests/\($0)Tests.swift") }
            .joined()
        #expect(cited.count > 20)
        #expect(
            cited.filter { name in !scenarios.contains { $0.hasSuffix("/" + name) } && !tests.contains("func \(name)(")
            } == [])
    }
}
