import SquallCore
import SquallKit
import SquallReport
import SquallScenario

/// Has the workers make the runs of a sweep that its journal lacks.
struct Sweeper {
    private let experiment: Experiment
    private let shownGrid: Grid
    private let schedule: Schedule
    private let journal: Journal
    /// Of the first run that had too little memory. The others go on, so that none of them is lost.
    private(set) var exhaustion: Memory.Exhausted?
    private var points: [Int: Sweep.Point] = [:]
    private var finished: Set<Int> = []
    private var waiting: Fifo<Int> = Fifo()
    /// The one that was needed last. The runs of a point come one after another.
    private var manuscript: (point: Int, source: Manuscript.Source) = (-1, Manuscript.Source())

    init(_ experiment: Experiment, _ schedule: Schedule, _ journal: Journal) {
        (self.experiment, self.schedule, self.journal) = (experiment, schedule, journal)
        shownGrid = experiment.grid.shown
        for run in schedule.firstRuns { waiting.append(run) }
        journal.replay { take($1, ofRun: $0) }
    }

    var finishedCount: Int { finished.count }

    mutating func finish(with crew: Crew, showing progress: Progress) throws -> Sweep {
        defer { crew.dismiss() }
        let (start, resumed, total) = (ContinuousClock.now, finished.count, schedule.likelyRunCount)
        while true {
            try Signals.check(leaving: "the same command resumes the sweep")
            while crew.hasRoom, let run = waiting.popFirst() {
                if !finished.contains(run) { try crew.start(job(forRun: run)) }
            }
            guard !crew.isIdle else { break }
            if let (run, trial) = try next(from: crew) {
                // What ended a process may have been the machine, so a later attempt tries that run again.
                if !trial.digest.isEmpty { try journal.add(trial, ofRun: run) }
                take(trial, ofRun: run)
            }
            progress.show(status(of: max(total, finished.count), made: finished.count - resumed, in: .now - start))
        }
        var sweep = experiment.blank
        sweep.points = points.values.sorted { $0.index < $1.index }
        return sweep
    }

    private mutating func next(from crew: Crew) throws -> (run: Int, trial: Trial)? {
        do {
            return try crew.next().map { ($0.job.number, $0.trial) }
        } catch var error as Memory.Exhausted {
            let point = shownGrid.coordinates(ofPoint: error.job / seedCount).map(\.description)
            error.place = (point + ["seed \(seed(ofRun: error.job))"]).joined(separator: ", ")
            exhaustion = exhaustion ?? error
            return (error.job, Trial(Symptom(.invalid, "the run had too little memory")))
        }
    }

    private var seedCount: Int { experiment.grid.seedCount }

    private func seed(ofRun run: Int) -> UInt64 { experiment.firstSeed &+ UInt64(run % seedCount) }

    private mutating func job(forRun run: Int) throws -> Crew.Job {
        if case let point = run / seedCount, point != manuscript.point {
            manuscript = (point, try experiment.manuscript(ofPoint: point).source)
        }
        var job = Crew.Job(manuscript.source, Errand(seed: seed(ofRun: run), yield: .figures))
        job.number = run
        return job
    }

    private mutating func take(_ trial: Trial, ofRun run: Int) {
        guard run >= 0, finished.insert(run).inserted else { return }
        let index = run / seedCount
        var point =
            points.removeValue(forKey: index)
            ?? Sweep.Point(index: index, coordinates: shownGrid.coordinates(ofPoint: index))
        let failures = trial.symptoms.filter { $0.kind != .should }
        var result = Sweep.Run(seed: seed(ofRun: run), digest: trial.digest, failures: failures, metrics: trial.metrics)
        result.warnings = trial.warnings
        point.add([result], with: trial.histograms)
        points[index] = point
        guard point.runs.count == seedCount else { return }
        let next = schedule.runs(after: index) { points[$0].flatMap { $0.runs.count == seedCount ? $0.passed : nil } }
        for run in next { waiting.append(run) }
    }

    private func status(of total: Int, made: Int, in time: Duration) -> String {
        let count = "\(experiment.blank.id.prefix(40)): \(finished.count) of \(total.of("run"))"
        guard made > 0 else { return count }
        let left = time / .seconds(1) * Double(total - finished.count) / Double(made)
        return "\(count), about \(Interval.seconds(Int(left.rounded(.up)))) left"
    }
}
