import SquallCore
import SquallKit
import SquallReport
import SquallScenario
import SquallWire

/// Explores one scenario after another. Each finding is on disk from the moment that it is made.
final class Explorer {
    private struct OutOfTime: Error {}

    private(set) var explorations: [Exploration] = []
    /// By the name of a finding, the parameters that its scenario must be given.
    private var missingSecrets: [String: [String]] = [:]
    private let protocols: [ProtocolDescription]
    private let crew: Crew
    private let folder: OutputFolder
    private let shrinkTime: Interval
    private let stopsAtFirst: Bool
    private let progress: Progress

    init(
        _ protocols: [ProtocolDescription], total: Int, crew: Crew, folder: OutputFolder, shrinkTime: Interval,
        stopsAtFirst: Bool
    ) {
        (self.protocols, self.crew, self.folder) = (protocols, crew, folder)
        (self.shrinkTime, self.stopsAtFirst, progress) = (shrinkTime, stopsAtFirst, Progress(total: total))
    }

    static var folderName: String { "shrunk" }

    /// Relative to the shrunk scenarios.
    static func traceFolder(of id: String) -> String { "traces/" + id }

    var report: JSON { JSONReport.document(explorations, producer: Squall.version) }

    private var current: Exploration {
        get { explorations[explorations.count - 1] }
        _modify { yield &explorations[explorations.count - 1] }
    }

    /// It throws at Ctrl-C, after writing what it has.
    func explore(_ scenario: Scenario, _ plan: Plan, id: String, _ order: Search.Order) throws {
        let start = ContinuousClock.now
        var manuscript = try Manuscript(scenario, tracesIn: Self.traceFolder(of: id), read: Disk.read)
        let judgesExpectations = manuscript.hasChaos
        // A script expects its answers in time, which no fault would let it have.
        if !judgesExpectations {
            if !plan.expectations.isEmpty {
                Terminal.warn("\(scenario.path) has no 'chaos', so only its rules are judged, and not its expectations")
            }
            manuscript = manuscript.withDefaultChaos(addsFaults: !plan.topology.groups.contains { $0.role.isScripted })
        }
        explorations.append(Exploration(id: id, file: scenario.path, plan))
        current.isInterrupted = true
        // An earlier report must not be taken for this one.
        try writeReports()
        var searched: Duration?
        let result = Result {
            try search(manuscript, order, judgesExpectations: judgesExpectations)
            searched = .now - start
            for index in current.findings.indices { try shrink(index, manuscript) }
            current.isInterrupted = false
        }
        crew.dismiss()
        try writeReports()
        for warning in current.warnings { Terminal.warn(warning + ", in any seed") }
        let summary = ExplorationSummary(current, took: searched ?? .now - start, in: folder, needing: missingSecrets)
        progress.finish(explorations.count - 1, lines: summary.lines)
        try result.get()
    }

    private func search(_ manuscript: Manuscript, _ order: Search.Order, judgesExpectations: Bool) throws {
        var search = Search(manuscript, order, crew)
        defer { crew.dismiss() }
        func take(_ trial: Trial, of seed: UInt64) throws {
            if judgesExpectations {
                current.warnings =
                    current.seedCount == 0 ? trial.warnings : current.warnings.filter(trial.warnings.contains)
            }
            current.seedCount += 1
            let reached = Set(trial.reached)
            current.idleRules.removeAll(where: reached.contains)
            current.idleTransitions.removeAll(where: reached.contains)
            for symptom in trial.symptoms where judgesExpectations || symptom.kind != .expectation {
                try note(symptom, of: seed, manuscript)
            }
        }
        while !search.isOver, !stopsAtFirst || current.findings.isEmpty {
            if Signals.hasCome { for (seed, trial) in try search.stragglers() { try take(trial, of: seed) } }
            try Signals.checkAfterReporting()
            if let (seed, trial, isRepeated) = try search.next() {
                if isRepeated { current.repeatCount += 1 }
                try take(trial, of: seed)
            }
            let total = order.count == .max ? "" : " of \(order.share)"
            progress.show(
                "\(current.id.prefix(40)): \(current.seedCount)\(total) seeds, \(current.findings.count.of("finding"))")
        }
    }

    private func note(_ symptom: Symptom, of seed: UInt64, _ manuscript: Manuscript) throws {
        if let index = current.findings.firstIndex(where: { $0.symptom.subject == symptom.subject }) {
            if current.findings[index].seeds.last != seed { current.findings[index].seeds.append(seed) }
            return
        }
        let name = Finding.name(
            for: symptom.subject, in: current.id, taken: explorations.flatMap(\.findings).map(\.name))
        var finding = Finding(symptom, name: name)
        finding.seeds = [seed]
        current.findings.append(finding)
        for (path, contents) in manuscript.files { try folder.write(contents, to: "\(Self.folderName)/\(path)") }
        try keep(manuscript.unfolded(seed: seed, protocols), showing: symptom, for: current.findings.count - 1)
        try writeReports()
    }

    private func shrink(_ index: Int, _ manuscript: Manuscript) throws {
        let finding = current.findings[index]
        // No one run shows that.
        guard finding.symptom.kind != .nondeterminism else { return }
        var shown = manuscript.unfolded(seed: finding.seeds[0], protocols)
        let deadline = ContinuousClock.now + .nanoseconds(shrinkTime.nanoseconds)
        var shrinker: Shrinker?
        let result = Result {
            // What has hung once needs less of the benefit of the doubt.
            let patience: Interval = finding.symptom.kind == .hang ? .milliseconds(250) : .seconds(2)
            shown = try madeUpIfAlike(shown, patience: patience)
            shrinker = try Shrinker(shown, showing: finding.symptom, protocols) { [crew, progress] candidate, limit in
                do {
                    return try crew.run(candidate, Errand(patience: patience, workLimit: limit)) {
                        try Signals.checkAfterReporting()
                        guard .now < deadline else { throw OutOfTime() }
                        progress.show("shrinking \(finding.name): \(candidate.stepCount.of("step"))")
                    }
                } catch let error as Memory.Exhausted {
                    // Only this edit is at fault.
                    return Trial(Symptom(.invalid, error.description))
                }
            }
            current.findings[index].witness.isMinimal = try shrinker?.shrink() ?? false
        }
        shown = shrinker?.manuscript ?? shown
        try keep(shown, showing: shrinker?.current ?? finding.symptom, for: index)
        do { try result.get() } catch is OutOfTime {}
        try exhibit(shown, for: index)
        try writeReports()
    }

    /// With made-up secrets, a shrunk scenario runs as it is. They will not do where, say, a token was signed with one.
    private func madeUpIfAlike(_ manuscript: Manuscript, patience: Interval) throws -> Manuscript {
        guard let madeUp = manuscript.withMadeUpSecrets(protocols) else { return manuscript }
        let trials = try [manuscript, madeUp].map { candidate in
            try crew.run(candidate, Errand(patience: patience)) { try Signals.checkAfterReporting() }
        }
        let subjects = trials.map { $0.symptoms.map(\.subject) }
        let isAlike =
            subjects[0] == subjects[1] && trials[0].work == trials[1].work
            && Set(trials[0].reached) == Set(trials[1].reached)
        return isAlike ? madeUp : manuscript
    }

    private func keep(_ manuscript: Manuscript, showing symptom: Symptom, for index: Int) throws {
        let (finding, path) = (current.findings[index], "\(Self.folderName)/\(current.findings[index].name).yaml")
        let written = manuscript.withoutSecrets(protocols).titled(symptom.subject, description: symptom.message)
            .withoutUnusedDefinitions
        missingSecrets[finding.name] = written.missingSecrets
        try folder.write(Bytes(written.text), to: path)
        current.findings[index].witness.files = [path] + finding.witness.files.dropFirst()
        current.findings[index].witness.steps = manuscript.stepCount
        current.findings[index].witness.nodes = manuscript.scenario(protocols).plan?.topology.directory.count ?? 0
    }

    /// A run that kills its process leaves no files.
    private func exhibit(_ manuscript: Manuscript, for index: Int) throws {
        let (symptom, id) = (current.findings[index].symptom, "\(Self.folderName)/\(current.findings[index].name)")
        guard symptom.kind != .crash, symptom.kind != .hang, let plan = manuscript.scenario(protocols).plan else {
            return
        }
        try Signals.checkAfterReporting()
        // Ending the worker now would leave its files half written.
        let trial = try crew.run(
            manuscript.titled(symptom.subject), Errand(exhibit: (folder.path.text, id, symptom.subject))
        ) {}
        guard trial.symptoms.isEmpty else { return }
        try folder.write(Bytes(trial.story.lines.map { $0 + "\n" }.joined()), to: id + "/story.txt")
        current.findings[index].witness.story = trial.story.lines
        current.findings[index].witness.sequence = trial.story
        current.findings[index].witness.files +=
            RunFiles(id: id, plan).paths + [id + "/story.txt"]
    }

    private func writeReports() throws(FileError) {
        let report = report
        try Results.write(report, junit: JUnitReport.encode(explorations: report), to: folder)
    }
}
