import SquallCore
import TestSupport
import Testing

/// Each protocol's client suite gives a client the chance to break every must-rule that binds it.
struct ClientSuiteTests {
    struct Suite: Sendable, CustomTestStringConvertible {
        let folder: String
        var parameters: [String: String] = [:]
        /// The starts of the ids of rules that no real client can be held to.
        var exempt: [String] = []

        var testDescription: String { folder }
    }

    static let suites = [
        Suite(folder: "Eventflit/Client"),
        // These are about what an application is told, which the wire does not show.
        Suite(
            folder: "DataBridges/Library", parameters: ["eio": "4"],
            exempt: ["databridges.library.settles-calls", "databridges.library.reports"]),
        Suite(
            folder: "MigratoryData/Client",
            // Its clients send no text.
            exempt: ["migratorydata.client.no-silent-gap", "migratorydata.client.reports-publish", "websocket.text."]),
        // It has no sockets, and the other two are about what an application is told.
        Suite(
            folder: "Convertigo/Client",
            exempt: ["convertigo.client.cache-fresh", "convertigo.client.call-ends", "websocket."]),
    ]

    /// The suite is played as under `serve`, except that the client is simulated. Since the script is a sender and a
    /// receiver too, Tests/Interop checks on a real client that it is the client that those rules hold for.
    @Test(arguments: suites) func noMustRuleIsLeftOut(suite: Suite) throws {
        let outcomes = try plans(in: "Conformance/" + suite.folder, parameters: suite.parameters).map(\.outcome)
        #expect(!outcomes.isEmpty && outcomes.allSatisfy { $0.passed && $0.broken.isEmpty })
        let results = outcomes.flatMap(\.rules).filter {
            $0.rule.level == .must && ["client", "library", "sender", "receiver"].contains($0.rule.party)
        }
        let idle = Set(results.map(\.rule.id)).subtracting(results.filter { $0.all.exercised > 0 }.map(\.rule.id))
        #expect(idle.filter { id in !suite.exempt.contains(where: id.hasPrefix) } == [])
        #expect(suite.exempt.allSatisfy { start in idle.contains { $0.hasPrefix(start) } })
    }
}
