// swift-tools-version: 6.3
import PackageDescription

/// A module of Sources/. This file is the one list of them, and ArchitectureTests checks each `import` against it.
func module(_ name: String, at path: String, imports: [Target.Dependency] = []) -> Target {
    // Lifetimes lets `Bytes` hand out a `Span`.
    .target(
        name: name, dependencies: imports, path: "Sources/\(path)",
        swiftSettings: [.enableExperimentalFeature("Lifetimes")])
}

func system(_ name: String, pkgConfig: String, apt: String, brew: String) -> Target {
    .systemLibrary(
        name: name, path: "Sources/System/\(name)", pkgConfig: pkgConfig, providers: [.apt([apt]), .brew([brew])])
}

/// Tests/Fuzz is a program for `make fuzz`, and otherwise a test of its seeds.
let fuzzing: Target =
    Context.environment["SQUALL_FUZZ"] == nil
    ? .testTarget(name: "FuzzTests", dependencies: ["TestSupport"], path: "Tests/Fuzz", exclude: ["Driver"])
    : .executableTarget(name: "Fuzzer", dependencies: ["TestSupport"], path: "Tests/Fuzz", exclude: ["SeedTests.swift"])

let package = Package(
    name: "Squall",
    products: [
        .executable(name: "squall", targets: ["squall"]),
        .library(name: "SquallKit", targets: ["SquallKit", "SquallCommands"]),
        .library(name: "SquallTesting", targets: ["SquallTesting"]),
    ],
    targets: [
        system("COpenSSL", pkgConfig: "openssl", apt: "libssl-dev", brew: "openssl@3"),
        .systemLibrary(name: "CEpoll", path: "Sources/System/CEpoll"),
        .systemLibrary(name: "CMemory", path: "Sources/System/CMemory"),
        .target(name: "CHashing", dependencies: ["COpenSSL"], path: "Sources/System/CHashing"),
        system("CZlib", pkgConfig: "zlib", apt: "zlib1g-dev", brew: "zlib"),
        system("CYAML", pkgConfig: "yaml-0.1", apt: "libyaml-dev", brew: "libyaml"),
        system("CExpat", pkgConfig: "expat", apt: "libexpat1-dev", brew: "expat"),
        // These need the headers of libpcap and ICU, but load the libraries at first use. `system` would link them.
        .target(name: "CLoading", path: "Sources/System/CLoading", linkerSettings: [.linkedLibrary("dl")]),
        .target(name: "CPcap", dependencies: ["CLoading"], path: "Sources/System/CPcap"),
        .target(name: "CCollation", dependencies: ["CLoading"], path: "Sources/System/CCollation"),
        .target(name: "CPattern", dependencies: ["CLoading"], path: "Sources/System/CPattern"),
        system("CSeccomp", pkgConfig: "libseccomp", apt: "libseccomp-dev", brew: "libseccomp"),
        .target(name: "CFiles", path: "Sources/System/CFiles"),
        .target(name: "CTracing", path: "Sources/System/CTracing"),
        .target(name: "CUnzip", dependencies: ["CZlib"], path: "Sources/System/CUnzip"),
        .target(name: "CWatchdog", path: "Sources/System/CWatchdog"),
        .target(
            name: "CJavaScript", dependencies: ["CWatchdog"], path: "Sources/System/CJavaScript",
            exclude: ["sandbox.js"]),

        .target(name: "CResources", path: "Sources/Resources", exclude: ["Page", "Starters", "Wireshark"]),

        module("SquallSupport", at: "Support", imports: ["CMemory"]),
        module("SquallCore", at: "Core", imports: ["SquallSupport"]),
        module("SquallModel", at: "Model", imports: ["SquallCore"]),
        module("SquallCodecs", at: "Codecs", imports: ["SquallCore", "CExpat", "CHashing", "COpenSSL", "CZlib"]),

        module("SquallWeb", at: "Protocols/Web", imports: ["SquallCore", "SquallCodecs"]),
        module("SquallEventflit", at: "Protocols/Eventflit", imports: ["SquallCore", "SquallCodecs", "SquallWeb"]),
        module("SquallDataBridges", at: "Protocols/DataBridges", imports: ["SquallCore", "SquallCodecs", "SquallWeb"]),
        module(
            "SquallMigratoryData", at: "Protocols/MigratoryData", imports: ["SquallCore", "SquallCodecs", "SquallWeb"]),
        module(
            "SquallConvertigo", at: "Protocols/Convertigo",
            imports: ["SquallCore", "SquallCodecs", "SquallWeb", "CCollation", "CJavaScript", "CPattern"]),
        module("SquallBridgefy", at: "Protocols/Bridgefy", imports: ["SquallCore", "SquallCodecs", "SquallWeb"]),

        module("SquallSimulator", at: "Engine/Simulator", imports: ["SquallCore", "SquallModel"]),
        module(
            "SquallScenario", at: "Engine/Scenario",
            imports: ["SquallCore", "SquallModel", "SquallCodecs", "SquallWeb", "CYAML"]),
        module("SquallAnalysis", at: "Engine/Analysis", imports: ["SquallCore", "SquallModel", "SquallCodecs"]),
        module("SquallCapture", at: "Engine/Capture", imports: ["SquallCore", "SquallModel", "CFiles", "CPcap"]),
        module(
            "SquallReport", at: "Engine/Report", imports: ["SquallCore", "SquallModel", "SquallCodecs", "CResources"]),
        module(
            "SquallPrograms", at: "Engine/Programs",
            imports: ["SquallCore", "SquallModel", "SquallCodecs", "CEpoll", "CSeccomp", "CTracing"]),
        module(
            "SquallRunner", at: "Engine/Runner",
            imports: [
                "SquallPrograms", "SquallCore", "SquallModel", "SquallCodecs", "SquallWeb", "SquallSimulator",
                "SquallScenario",
                "SquallAnalysis",
                "SquallCapture", "SquallReport", "CWatchdog",
            ]),
        module(
            "SquallWorkers", at: "Engine/Workers",
            imports: [
                "SquallCore", "SquallModel", "SquallCodecs", "SquallSimulator", "SquallScenario", "SquallReport",
                "SquallRunner",
            ]),

        module(
            "SquallExplore", at: "Features/Explore",
            imports: [
                "SquallCore", "SquallModel", "SquallCodecs", "SquallScenario", "SquallReport", "SquallRunner",
                "SquallWorkers",
            ]),
        module(
            "SquallSweep", at: "Features/Sweep",
            imports: [
                "SquallCore", "SquallModel", "SquallCodecs", "SquallScenario", "SquallReport", "SquallRunner",
                "SquallWorkers",
            ]),
        module(
            "SquallCalibrate", at: "Features/Calibrate",
            imports: ["SquallCore", "SquallModel", "SquallSimulator", "SquallRunner", "SquallWorkers"]),
        module("SquallCompare", at: "Features/Compare", imports: ["SquallCore", "SquallModel", "SquallReport"]),
        module(
            "SquallCheck", at: "Features/Check",
            imports: [
                "SquallCore", "SquallModel", "SquallCodecs", "SquallScenario", "SquallAnalysis", "SquallRunner",
                "CPcap", "CUnzip",
            ]),
        module(
            "SquallRealPeers", at: "Features/RealPeers",
            imports: ["SquallCore", "SquallModel", "SquallSimulator", "SquallRunner", "CEpoll", "COpenSSL"]),

        module(
            "SquallKit", at: "SquallKit",
            imports: [
                "SquallCore", "SquallModel", "SquallCodecs", "SquallWeb", "SquallSimulator", "SquallScenario",
                "SquallReport", "SquallRunner", "SquallWorkers", "SquallExplore", "SquallSweep", "SquallEventflit",
                "SquallDataBridges", "SquallMigratoryData", "SquallConvertigo", "SquallBridgefy",
            ]),
        module("SquallTesting", at: "SquallTesting", imports: ["SquallScenario", "SquallKit"]),
        module(
            "SquallCommands", at: "CLI",
            imports: [
                "SquallPrograms", "SquallCore", "SquallModel", "SquallCodecs", "SquallWeb", "SquallScenario",
                "SquallReport",
                "SquallRunner",
                "SquallWorkers",
                "SquallExplore", "SquallSweep", "SquallCalibrate", "SquallCompare", "SquallCheck", "SquallRealPeers",
                "SquallKit", "CResources",
            ]),
        .executableTarget(name: "squall", dependencies: ["SquallKit", "SquallCommands"]),

        .target(
            name: "TestSupport", dependencies: ["SquallKit", "SquallCheck", "SquallWorkers"], path: "Tests/Support"),
        .executableTarget(name: "Saboteur", dependencies: ["SquallKit", "SquallCommands"], path: "Tests/Saboteur"),
        .executableTarget(name: "soak", dependencies: ["TestSupport"], path: "Tests/Soak"),
        .executableTarget(name: "hold", dependencies: ["SquallCore"], path: "Tests/Benchmarks/Hold"),
        .executableTarget(name: "steer", dependencies: ["SquallKit"], path: "Tests/Benchmarks/Steer"),
        .testTarget(name: "CoreTests", dependencies: ["SquallModel"]),
        .testTarget(name: "CodecTests", dependencies: ["SquallCodecs"]),
        .testTarget(name: "SimulatorTests", dependencies: ["SquallSimulator"]),
        .testTarget(name: "ScenarioTests", dependencies: ["TestSupport"]),
        .testTarget(name: "AnalysisTests", dependencies: ["TestSupport"]),
        .testTarget(name: "ReportTests", dependencies: ["TestSupport"]),
        .testTarget(name: "EventflitTests", dependencies: ["TestSupport"]),
        .testTarget(name: "DataBridgesTests", dependencies: ["TestSupport"]),
        .testTarget(name: "MigratoryDataTests", dependencies: ["TestSupport"]),
        .testTarget(name: "ConvertigoTests", dependencies: ["TestSupport"]),
        .testTarget(name: "BridgefyTests", dependencies: ["TestSupport"]),
        .testTarget(name: "RunnerTests", dependencies: ["TestSupport"]),
        .testTarget(
            name: "FeatureTests", dependencies: ["TestSupport", "SquallExplore", "SquallSweep", "SquallCalibrate"]),
        // It sees only what a user does.
        .testTarget(
            name: "LibraryTests", dependencies: ["SquallKit", "SquallTesting"], exclude: ["Scenarios"],
            packageAccess: false),
        // It also runs the executables, which every build of the tests makes too.
        .testTarget(name: "CommandTests", dependencies: ["SquallKit"], exclude: ["long-messages.yaml"]),
        fuzzing,
    ]
)

// For its quick release builds, the Makefile names the modules that are not worth optimising. Tests never are.
if let unoptimised = Context.environment["SQUALL_UNOPTIMISED"]?.split(separator: " ").map(String.init) {
    for target in package.targets {
        if unoptimised.contains(target.name) || target.isTest || target.path?.hasPrefix("Tests/") == true {
            target.swiftSettings = (target.swiftSettings ?? []) + [.unsafeFlags(["-Onone"])]
        }
        // This is `--static-swift-stdlib` for one program. That option applies to all, and no test can be built so.
        if target.name == "squall" {
            let foundationNeeds = ["_FoundationCShims", "_FoundationCollections", "swiftSynchronization"]
            target.linkerSettings = [.unsafeFlags(["-static-stdlib"])] + foundationNeeds.map { .linkedLibrary($0) }
        }
    }
}
