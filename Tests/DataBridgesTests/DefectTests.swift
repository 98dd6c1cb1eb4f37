import SquallCore
import SquallDataBridges
import TestSupport
import Testing

/// Every rule can fail: a defect trips it, or a script does.
struct DefectTests {
    static let folders = [
        "Conformance/DataBridges/Router", "Conformance/DataBridges/Library", "DataBridges/Guide", "DataBridges",
    ]
    /// The two libraries have the same.
    static let defects = DataBridges.description.roles.filter { $0.name != "backend" }.flatMap(\.defects)

    @Test(arguments: defects.map { [$0.name, $0.rule.id] }) func aDefectBreaksItsRule(defect: [String]) throws {
        let isBroken = try Self.folders.contains { folder in
            try plans(in: folder, parameters: ["defect": defect[0]]).contains { $0.outcome.broken.contains(defect[1]) }
        }
        #expect(isBroken)
    }

    @Test(arguments: ["3", "4"]) func theRouterSuitePassesInEitherRevision(revision: String) throws {
        let outcomes = try plans(in: Self.folders[0], parameters: ["eio": revision]).map(\.outcome)
        #expect(outcomes.count == 21 && outcomes.allSatisfy { $0.passed && $0.broken.isEmpty })
    }

    @Test func theLibrarySuiteFindsOutOneThatStaysAway() throws {
        let suite = try text(of: Self.folders[1] + "/library.yaml").replacing(
            "routers: hub", with: "routers: hub, auto_reconnect: false")
        #expect(try outcome(of: suite).broken == ["databridges.library.reconnects"])
    }

    @Test func thatLeavesNoRuleOut() {
        let tripped =
            Self.defects.map(\.rule.id)
            + (MalformedTests.slips.map(\.rule) + ["library.reconnects", "connect.max-payload"]).map {
                "databridges." + $0
            }
        #expect(
            DataBridges.description.rules.map(\.id).filter { $0.hasPrefix("databridges.") && !tripped.contains($0) }
                == [])
    }
}
