import SquallCore
import SquallKit
import SquallReport

/// One run that the command line asks for, with the files that it is to leave.
struct RunOrder {
    enum Capture {
        case everywhere
        case at(NodeID)
    }

    let id: String
    let file: String
    let plan: Plan
    let isTraced: Bool
    var capture: Capture?
    /// The values from `--set` that this scenario took.
    var parameters: [String: String] = [:]

    private var capturePath: String { id + "/capture.pcap" }
    private var tracePath: String { id + "/trace.jsonl" }

    var files: [String] { (capture == nil ? [] : [capturePath]) + (isTraced ? [tracePath] : []) }

    func carryOut(in folder: OutputFolder, progress: (Instant) -> Void) throws -> RunReport {
        var recorders: [any Recorder] = []
        switch capture {
        case .everywhere: recorders.append(try CaptureRecorder(folder.create(capturePath), at: nil))
        case .at(let node): recorders.append(try CaptureRecorder(folder.create(capturePath), at: node))
        case nil: break
        }
        if isTraced { recorders.append(TraceRecorder(try folder.create(tracePath), plan: plan)) }

        let outcome = try Run.outcome(of: plan, listeners: recorders) { time in
            for recorder in recorders { try recorder.file.check() }
            try Signals.check()
            progress(time)
        }
        for recorder in recorders { try recorder.file.commit() }
        return RunReport(id: id, file: file, plan: plan, outcome: outcome, files: files, arguments: arguments)
    }

    private var arguments: String {
        let assignments = parameters.sorted { $0.key < $1.key }.flatMap { ["--set", "\($0.key)=\($0.value)"] }
        let words =
            ["run", file.hasPrefix("-") ? "./" + file : file, "--seed", String(plan.seed)] + assignments
        return words.map(\.shellQuoted).joined(separator: " ")
    }
}
