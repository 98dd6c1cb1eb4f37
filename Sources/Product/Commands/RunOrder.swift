import SquallBridge
import SquallCore
import SquallKit
import SquallReport
import SquallScenario

/// One run that the command line asks for, with the files that it is to leave.
struct RunOrder {
    private static let pcap: Option = Option(
        name: "--pcap", help: "Capture every packet to DIR/SCENARIO/capture.pcap and radio.pcap")
    private static let pcapAt: Option = Option(
        name: "--pcap-at", value: "NODE", help: "Capture only what this node sends and receives")
    private static let trace: Option = Option(name: "--trace", help: "Write every event to DIR/SCENARIO/trace.jsonl")
    static let options: [Option] = [pcap, pcapAt, trace]

    let id: String
    private(set) var plan: Plan
    private let file: String
    private let wiring: Wiring
    private let isTraced: Bool
    private let isCaptured: Bool
    private let capturedNode: NodeID?
    /// The command line that makes the same run again.
    private let words: [String]

    init(_ command: String, id: String, _ scenario: Scenario, _ plan: Plan, of suite: Suite, _ arguments: Arguments)
        throws(UsageError)
    {
        self.id = id
        self.plan = plan
        file = scenario.path
        wiring = try WiringOptions.wiring(arguments, for: plan, file: file)
        wiring.cast(&self.plan.topology)
        isTraced = arguments.has(Self.trace)
        isCaptured = arguments.has(Self.pcap) || arguments.has(Self.pcapAt)
        if let name = arguments.all(Self.pcapAt).last {
            capturedNode = try self.plan.node(named: name, for: Self.pcapAt, file: file)
        } else {
            capturedNode = nil
        }
        let assignments = suite.parameters.filter { scenario.parameters.contains($0.key) }.sorted { $0.key < $1.key }
        words =
            [command, file.hasPrefix("-") ? "./" + file : file, "--seed", String(plan.seed)]
            + assignments.flatMap { ["--set", "\($0.key)=\($0.value)"] } + WiringOptions.words(arguments)
    }

    /// The ideal radio has no packets.
    private var captures: [(path: String, medium: CaptureRecorder.Medium)] {
        guard isCaptured else { return [] }
        return [(id + "/capture.pcap", .ethernet)]
            + (plan.topology.world?.bluetooth == nil ? [] : [(id + "/radio.pcap", .radio)])
    }

    private var tracePath: String { id + "/trace.jsonl" }

    var files: [String] { captures.map(\.path) + (isTraced ? [tracePath] : []) }
    var takesRealTime: Bool { !wiring.isEmpty }

    /// Ctrl-C abandons a simulation, which can be made again, and ends a run with real peers, which cannot.
    func carryOut(for results: Results, progress: (Instant) -> Void) throws -> RunReport {
        var recorders: [any Recorder] = try captures.map {
            try CaptureRecorder(results.folder.create($0.path), of: $0.medium, at: capturedNode)
        }
        if isTraced { recorders.append(TraceRecorder(try results.folder.create(tracePath), plan: plan)) }

        let bridge = takesRealTime ? try openBridge() : nil
        let outcome = try Run.outcome(of: plan, listeners: recorders, bridge: bridge) { time in
            for recorder in recorders { try recorder.file.check() }
            if bridge == nil { try Signals.check() }
            progress(time)
        }
        for recorder in recorders { try recorder.file.commit() }
        return RunReport(
            id: id, file: file, plan: plan, outcome: outcome, files: files,
            arguments: words.map(\.shellQuoted).joined(separator: " "),
            isKnownFailure: results.known.excuses(id, outcome))
    }

    private func openBridge() throws(BridgeError) -> Bridge {
        let bridge = try Bridge(wiring, plan.topology)
        bridge.isStopped = { Signals.hasCome }
        bridge.warn = {
            Terminal.errors.write(["squall: " + Terminal.errors.styled("warning:", .caution) + " " + $0.printable])
        }
        Terminal.output.write(
            bridge.addresses.map { "listening \(plan.topology.directory.name(of: $0.node)) \($0.address)" })
        return bridge
    }
}
