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
        knowing knowledge: Evidence.Knowledge, keys: KeyLog = KeyLog(),
        progress: (Int) throws -> Void
    ) throws -> Outcome {
        let descriptor = path == "-" ? dup(STDIN_FILENO) : open(path, O_RDONLY)
        guard descriptor >= 0 else { throw FileError(cannot: "read", path) }
        defer { close(descriptor) }
        let start = lseek(descriptor, 0, SEEK_CUR)
        while true {
            let file = try CaptureFile(dup(descriptor), named: path, keys: keys)
            var inspection = Inspection(description, evidence, plan, knowledge, keys)
            let hasLateSecrets = try inspection.read(file, keys: keys, progress: progress)
            let outcome = inspection.finish(file)
            // Secrets may follow the packets that need them. A second reading knows them all, but a pipe allows none.
            guard hasLateSecrets, inspection.lacksSecrets, lseek(descriptor, start, SEEK_SET) >= 0 else {
                return outcome
            }
        }
    }

    private init(
        _ description: ProtocolDescription, _ evidence: Evidence, _ plan: Plan, _ knowledge: Evidence.Knowledge,
        _ keys: KeyLog
    ) {
        var plan = plan
        plan.topology.mayHaveFrozen = plan.nodes(hitBy: .freeze)
        (plan.steps, plan.expectations, plan.duration, plan.topology.capture) = ([], [], .longest, knowledge)
        (self.description, self.evidence, self.knowledge) = (description, evidence, knowledge)
        analysis = Analysis(plan, reportsViolations: true)
        switchboard = Switchboard(
            Cast(plan.topology, isOfScenario: knowledge == .scenario, protocolName: description.name), evidence,
            keys: keys)
        docket = Docket(nodeCount: plan.topology.directory.count)
    }

    private var lacksSecrets: Bool {
        (facts.blindSpots + facts.otherBlindSpots).contains { $0.kind == .tls || $0.kind == .tlsNoSecret }
    }

    /// Returns whether the file had new secrets after its first segment.
    private mutating func read(_ file: CaptureFile, keys: KeyLog, progress: (Int) throws -> Void) throws -> Bool {
        var firstSecrets: Int?
        var breaks = 0
        func noteBreak() {
            breaks = file.breaks
            switchboard.joins.addBreak(at: file.frame, after: switchboard.now, connections: switchboard.connections)
        }
        while let segment = file.next() {
            if firstSecrets == nil { firstSecrets = keys.count }
            if file.breaks > breaks { noteBreak() }
            add(segment, frame: file.frame, at: file.time)
            if file.frame.isMultiple(of: 4096) { try progress(file.frame) }
        }
        if file.breaks > breaks { noteBreak() }
        return keys.count > firstSecrets ?? .max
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

    private mutating func finish(_ file: CaptureFile) -> Outcome {
        switchboard.finish(at: file.time)
        for record in switchboard.records { analysis.add(record, symbols) }
        var outcome = analysis.finish(at: max(file.time, switchboard.now), interruption: nil)
        for violation in analysis.takeViolations() { docket.add(violation, frame: lastFrame) }
        facts = file.facts
        facts.connections = switchboard.connections
        facts.foreignConnections = switchboard.skipped.foreign
        facts.translatedCopies = switchboard.skipped.copies
        (facts.blindSpots, facts.otherBlindSpots) = switchboard.blind.spots(of: switchboard.cast.servers)
        if facts.blindSpots.contains(where: { $0.kind == .gap }) {
            for doubt in switchboard.lastDoubts { docket.add(doubt) }
        }
        for doubt in switchboard.doubts { docket.add(doubt) }
        let own = Set(description.rules.map(\.id))
        outcome.rules = outcome.rules.filter { own.contains($0.rule.id) }.map { result in
            let excuse = file.isCorrupt ? "corrupt gzip data may have changed any byte" : excuse(for: result.rule.id)
            return excuse.map { RuleResult(result.rule, notJudged: $0) } ?? docket.revised(result, &facts)
        }
        outcome.metrics = [:]
        outcome.capture = facts
        outcome.interruption = facts.damage.map { .damaged($0) }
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
        if evidence.needingSecrets.contains(rule), knowledge == .secrets, !analysis.hasSeenOwnKey {
            return "nothing in the capture uses the key that was given"
        }
        if evidence.needingAllClients.contains(rule), switchboard.isAtClient {
            return "it needs what other clients sent, and the capture was made at one client"
        }
        guard evidence.needingAllConnections.contains(rule) || evidence.needingScenario.contains(rule) else {
            return nil
        }
        if let blind = facts.blindSpots.first {
            return "it needs all connections, and \(blind.count.of("connection")) \(blind.kind.reason)"
        }
        return switchboard.joins.firstFrame(amongConnections: facts.connections).map {
            "it needs all connections, and another capture seems to begin at frame \($0)"
        }
    }
}
