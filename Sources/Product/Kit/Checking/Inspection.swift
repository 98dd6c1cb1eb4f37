import Glibc
import SquallAnalysis
import SquallCapture
import SquallCore

/// Judges a capture with the referee that judges a run. Every party is taken for a real one, known only by its wire.
package struct Inspection: ~Copyable {
    private let knowledge: Evidence.Knowledge
    private let description: ProtocolDescription
    private let evidence: Evidence
    private var analysis: Analysis
    private var switchboard: Switchboard
    private var facts: CaptureFacts = CaptureFacts()
    private var docket: Docket
    /// The last that gave records.
    private var lastFrame: Int = 0
    private let symbols: SymbolTable = SymbolTable()

    /// `path` may be `-` for standard input. `progress` is told the frame now and then, and may throw.
    package static func outcome(
        of path: String, as description: ProtocolDescription, _ evidence: Evidence, among plan: Plan,
        knowing knowledge: Evidence.Knowledge,
        progress: (Int) throws -> Void
    ) throws -> Outcome {
        let descriptor = path == "-" ? STDIN_FILENO : open(path, O_RDONLY)
        guard descriptor >= 0 else { throw FileError(cannot: "read", path) }
        let file = try CaptureFile(descriptor, named: path)
        var inspection = Inspection(description, evidence, plan, knowledge)
        do {
            while let segment = try file.next() {
                inspection.add(segment, frame: file.frame, at: file.time)
                if file.frame.isMultiple(of: 4096) { try progress(file.frame) }
            }
        } catch let damage as CaptureFile.Damage {
            inspection.facts.damage = damage.reason
        }
        inspection.facts.shortFrames = file.shortFrames
        return inspection.finish(frames: file.frame, at: file.time)
    }

    private init(
        _ description: ProtocolDescription, _ evidence: Evidence, _ plan: Plan, _ knowledge: Evidence.Knowledge
    ) {
        var plan = plan
        plan.topology.mayHaveFrozen = plan.nodes(hitBy: .freeze)
        (plan.steps, plan.expectations, plan.duration, plan.topology.capture) = ([], [], .longest, knowledge)
        (self.description, self.evidence, self.knowledge) = (description, evidence, knowledge)
        analysis = Analysis(plan, reportsViolations: true)
        switchboard = Switchboard(
            Cast(plan.topology, isOfScenario: knowledge == .scenario, protocolName: description.name), evidence)
        docket = Docket(nodeCount: plan.topology.directory.count)
    }

    private mutating func add(_ segment: CapturedSegment, frame: Int, at time: Instant) {
        switchboard.add(segment, frame: frame, at: time)
        guard !switchboard.records.isEmpty else { return }
        for sighting in switchboard.sightings { docket.add(sighting) }
        switchboard.sightings.removeAll(keepingCapacity: true)
        let unreadable = analysis.unreadable
        for record in switchboard.records { analysis.add(record, symbols) }
        switchboard.records.removeAll(keepingCapacity: true)
        if analysis.unreadable > unreadable {
            switchboard.blind.add(.unreadable, at: [segment.source, segment.destination], frame: frame)
        }
        // A deadline passes between two frames.
        for violation in analysis.takeViolations() {
            docket.add(violation, frame: violation.time < time ? lastFrame : frame)
        }
        lastFrame = frame
        while let doubt = switchboard.doubts.popLast() { docket.add(doubt) }
    }

    private mutating func finish(frames: Int, at end: Instant) -> Outcome {
        switchboard.finish(at: end)
        for record in switchboard.records { analysis.add(record, symbols) }
        var outcome = analysis.finish(at: max(end, switchboard.now), interruption: nil)
        for violation in analysis.takeViolations() { docket.add(violation, frame: lastFrame) }
        (facts.frames, facts.connections) = (frames, switchboard.connections)
        facts.blindSpots = switchboard.blind.spots(near: switchboard.cast.servers)
        if facts.blindSpots.contains(where: { $0.spot == .gap }) {
            for doubt in switchboard.lastDoubts { docket.add(doubt) }
        }
        let own = Set(description.rules.map(\.id))
        outcome.rules = outcome.rules.filter { own.contains($0.rule.id) }.map { result in
            excuse(for: result.rule.id).map { RuleResult(result.rule, notJudged: $0) } ?? docket.revised(result, &facts)
        }
        (outcome.metrics, outcome.capture) = ([:], facts)
        return outcome
    }

    private func excuse(for rule: String) -> String? {
        if evidence.needingApplications.contains(rule) {
            return "it needs what applications say, which no capture holds"
        }
        if evidence.needingScenario.contains(rule), knowledge != .scenario {
            return "it needs the scenario that made the capture"
        }
        if evidence.needingSecrets.contains(rule), knowledge == .nothing {
            return "it needs the application's key and secret"
        }
        guard evidence.needingAllConnections.contains(rule) || evidence.needingScenario.contains(rule),
            let blind = facts.blindSpots.first
        else { return nil }
        return "it needs all connections, and \(blind.connections.of("connection")) \(blind.spot.reason)"
    }
}
