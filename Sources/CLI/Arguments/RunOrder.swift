import SquallCore
import SquallModel
import SquallRealPeers
import SquallReport
import SquallRunner
import SquallScenario

/// One run that the command line asks for, with the files that it is to leave.
struct RunOrder {
    private static let trace: Option = Option(name: "--trace", help: "Write every event to DIR/SCENARIO/trace.jsonl")
    static let options: [Option] = CaptureOptions.options + [trace]

    let id: String
    private(set) var plan: Plan
    private let file: String
    private let warnings: [Diagnostic]
    let wiring: Wiring
    private let outputs: RunFiles
    /// The command line that makes the same run again.
    private let words: [String]

    init(_ command: String, id: String, _ scenario: Scenario, _ plan: Plan, of suite: Suite, _ arguments: Arguments)
        throws(UsageError)
    {
        self.id = id
        self.plan = plan
        file = scenario.path
        warnings = scenario.diagnostics
        wiring = try WiringOptions.wiring(arguments, for: plan, file: file)
        wiring.markRealPeers(in: &self.plan.topology)
        outputs = RunFiles(
            id: id, plan, try CaptureOptions(arguments, for: self.plan, file: file), isTraced: arguments.has(Self.trace)
        )
        words = [command] + suite.words(for: scenario, seed: plan.seed) + WiringOptions.words(arguments)
    }

    var files: [String] { outputs.paths }
    var takesRealTime: Bool { !wiring.isEmpty }

    /// Ctrl-C abandons a simulation, which can be made again, and ends a run with real peers, which cannot.
    func carryOut(for results: Results, deadServers: DeadServers? = nil, progress: (Instant) -> Void) throws
        -> RunReport
    {
        func bridge() throws -> Bridge? { takesRealTime ? try openBridge() : nil }
        var outcome = try outputs.record(plan, in: results.folder, keepsChartData: true, bridge: bridge) { time in
            if !takesRealTime { try Signals.check() }
            progress(time)
        }
        outcome.interruption = deadServers?.attribute(outcome.interruption, in: id) ?? outcome.interruption
        try outcome.addStories(replaying: plan) { try Signals.check() }
        var report = RunReport(
            id: id, file: file, plan: plan, outcome: outcome, files: files,
            arguments: words.shellLine,
            isKnownFailure: results.known.excuses(id, outcome))
        report.earlierWarnings = warnings
        return report
    }

    private func openBridge() throws(BridgeError) -> Bridge {
        let bridge = try Bridge.open(wiring, plan.topology)
        Terminal.output.write(
            bridge.addresses.map { "listening \(plan.topology.directory.name(of: $0.node)) \($0.address)" })
        return bridge
    }
}
