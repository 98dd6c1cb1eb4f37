import SquallBridge
import SquallCore

/// The captures and the trace that one run is to leave, in a folder named by its id.
package struct RunFiles: Sendable {
    private let captures: [(path: String, medium: CaptureRecorder.Medium)]
    private let capturedNode: NodeID?
    private let trace: String?

    /// The ideal radio has no packets.
    package init(id: String, _ plan: Plan, isCaptured: Bool, at node: NodeID? = nil, isTraced: Bool) {
        let radio = plan.topology.world?.bluetooth == nil ? [] : [(id + "/radio.pcap", CaptureRecorder.Medium.radio)]
        captures = isCaptured ? [(id + "/capture.pcap", .ethernet)] + radio : []
        (capturedNode, trace) = (node, isTraced ? id + "/trace.jsonl" : nil)
    }

    package var paths: [String] { captures.map(\.path) + (trace.map { [$0] } ?? []) }

    /// Runs the plan. The files appear only if `progress` does not abandon it.
    package func record(
        _ plan: Plan, in folder: OutputFolder, beside listeners: [any RunListener] = [],
        bridge: () throws -> Bridge? = { nil },
        progress: (Instant) throws -> Void
    ) throws -> Outcome {
        var recorders: [any Recorder] = try captures.map {
            try CaptureRecorder(folder.create($0.path), of: $0.medium, at: capturedNode)
        }
        if let trace { recorders.append(TraceRecorder(try folder.create(trace), plan: plan)) }
        let outcome = try Run.outcome(of: plan, listeners: recorders + listeners, bridge: try bridge()) { time in
            for recorder in recorders { try recorder.file.check() }
            try progress(time)
        }
        for recorder in recorders { try recorder.file.commit() }
        return outcome
    }
}
