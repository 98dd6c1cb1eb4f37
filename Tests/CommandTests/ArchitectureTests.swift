import Foundation
import Testing

/// An incremental build lets an undeclared import through, so the floors are checked here.
struct ArchitectureTests {
    /// Each module's folder, name and floor, as in docs/architecture.md.
    static let modules = [
        ("Core", "SquallCore", 1), ("Codecs", "SquallCodecs", 2), ("Engine/Simulator", "SquallSimulator", 3),
        ("Engine/Scenario", "SquallScenario", 3), ("Engine/Analysis", "SquallAnalysis", 3),
        ("Engine/Capture", "SquallCapture", 3),
        ("Engine/Report", "SquallReport", 3), ("Protocols/Web", "SquallWeb", 4),
        ("Protocols/Eventflit", "SquallEventflit", 5), ("Protocols/DataBridges", "SquallDataBridges", 5),
        ("Protocols/MigratoryData", "SquallMigratoryData", 5), ("Protocols/Bridgefy", "SquallBridgefy", 5),
        ("Protocols/Convertigo", "SquallConvertigo", 5), ("Product/Bridge", "SquallBridge", 4),
        ("Product/Kit", "SquallKit", 6), ("CLI", "SquallCommands", 7), ("Product/squall", "squall", 8),
    ]

    let sources: [(path: String, text: String)]

    init() throws {
        sources = try FileManager.default.subpathsOfDirectory(atPath: "Sources".inProject).filter {
            $0.hasSuffix(".swift")
        }.map {
            ($0, try String(contentsOfFile: "Sources/\($0)".inProject, encoding: .utf8))
        }
    }

    @Test func modulesImportOnlyFromLowerFloors() throws {
        #expect(sources.count > 100)
        for (path, text) in sources {
            let (_, _, floor) = try #require(
                Self.modules.first { path.hasPrefix($0.0 + "/") }, "\(path) is in no module")
            for name in text.matches(of: /(?m)^(?:@_exported )?import (\w+)/).map(\.1) {
                if let (folder, _, lower) = Self.modules.first(where: { $0.1 == name }) {
                    #expect(
                        lower < floor && !(path.hasPrefix("Protocols/") && folder.hasPrefix("Engine/")),
                        "\(path) imports \(name)")
                } else {
                    // Clocks, threads and files are for the top floors alone.
                    #expect(
                        [
                            "CCollation", "CJavaScript", "CMemory", "COpenSSL", "CPage", "CPattern", "CPcap", "CUnzip",
                            "CExpat", "CYAML",
                            "CZlib",
                        ]
                        .contains(
                            name)
                            || path.hasPrefix("Product/") || path.hasPrefix("CLI/"),
                        "\(path) imports \(name)")
                }
            }
        }
    }

    @Test(arguments: ["Eventflit", "DataBridges", "MigratoryData", "Convertigo", "Bridgefy"])
    func onlyItsRegistrationNamesAProtocol(
        name: String
    ) {
        let naming = sources.filter {
            !$0.path.hasPrefix("Protocols/\(name)/") && $0.text.lowercased().contains(name.lowercased())
        }
        #expect(naming.map(\.path) == ["Product/Kit/Squall.swift"])
    }
}
