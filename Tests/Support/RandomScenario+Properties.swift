import SquallCore
import SquallKit
import SquallRunner

/// What holds for every random scenario. Each function returns what does not.
extension RandomScenario {
    /// No rule breaks, and no recorder changes the run. The recorders write into the folder `scratch`.
    package static func problems(_ protocolName: String, seed: UInt64, scratch: String) throws -> [String] {
        let plan = try load(RandomScenario(protocolName, seed: seed).text).checkedPlan()
        let plain = plan.outcome
        var problems = plain.rules.flatMap(\.examples).map { "\($0.rule.id) at \($0.time): \($0.message)" }
        if let interruption = plain.interruption { problems.append(interruption.message) }

        var pcapng = CaptureOptions()
        pcapng.asPcapng = true
        for (recorder, options) in [("trace", CaptureOptions()), ("pcap", .pcap), ("pcapng", pcapng)] {
            let files = RunFiles(id: "run", plan, options, isTraced: recorder == "trace")
            let folder = try OutputFolder(scratch, claiming: files.paths)
            let recorded = try files.record(plan, in: folder, keepsChartData: recorder == "pcap") { _ in }
            if recorded.digest != plain.digest { problems.append("the \(recorder) changes the digest") }
            if recorded.metrics != plain.metrics { problems.append("the \(recorder) changes the metrics") }
        }
        return problems
    }

    /// Serial numbers make each message unique and change nothing else, so the figures with them are the right ones.
    package static func differencesOfEqualData(_ protocolName: String, seed: UInt64) throws -> [String] {
        let equal = try outcome(of: RandomScenario(protocolName, seed: seed, equalData: true).text).metrics
        let unique = try outcome(of: RandomScenario(protocolName, seed: seed, equalData: false).text).metrics
        return Set(equal.keys).union(unique.keys).filter { equal[$0] != unique[$0] }.map {
            "\($0.name) is \(equal[$0] ?? .nan) with equal data, and \(unique[$0] ?? .nan) with serial numbers"
        }.sorted()
    }
}
