import SquallCore
import SquallKit
import SquallScenario

/// Runs the seeds of one scenario, and hands on their trials in the order of the seeds, whichever ends first.
struct Search {
    /// Which seeds to run.
    struct Order {
        var first: UInt64
        var count: Int
        var shard: Shard
        var deadline: ContinuousClock.Instant?

        var share: Int { count / shard.count + (shard.index < count % shard.count ? 1 : 0) }

        func seed(_ number: Int) -> UInt64 { first &+ UInt64(number) &* UInt64(shard.count) &+ UInt64(shard.index) }
        func number(of seed: UInt64) -> Int { Int((seed &- first) / UInt64(shard.count)) }

        /// Every hundredth seed is run twice, however they are shared out.
        func repeats(_ number: Int) -> Bool { (seed(number) &- first).isMultiple(of: 100) }
    }

    /// About how long a worker is to be busy with one errand, so that none is left with much to do at the end.
    private static var stint: Duration { .milliseconds(100) }

    private let start: ContinuousClock.Instant = .now
    private let manuscript: Manuscript.Source
    private let order: Order
    private let crew: Crew
    private var started: Int = 0
    private var handedOn: Int = 0
    private var finished: [Int: Trial] = [:]
    /// Those that a job gave back, which are run one by one while there is time.
    private var returned: Set<Int> = []
    /// The first runs of the seeds that are being run again.
    private var originals: [Int: Trial] = [:]

    init(_ manuscript: Manuscript, _ order: Order, _ crew: Crew) {
        (self.manuscript, self.order, self.crew) = (manuscript.source, order, crew)
    }

    var isOver: Bool { crew.isIdle && finished.isEmpty && returned.isEmpty && !hasMore }

    private var hasTime: Bool { order.deadline.map { .now < $0 } ?? true }
    private var hasMore: Bool { started < order.share && (started == 0 || hasTime) }

    /// Nil if none is ready within a moment.
    mutating func next() throws -> (seed: UInt64, trial: Trial, isRepeated: Bool)? {
        while crew.hasRoom, hasTime, let number = returned.min() {
            returned.remove(number)
            try crew.start(Crew.Job(manuscript, Errand(seed: order.seed(number), yield: .symptoms)))
        }
        // While one seed hangs, the others do not run ahead without bound.
        while crew.hasRoom, hasMore, finished.count < 10_000 {
            let job = nextJob
            try crew.start(job)
            started += 1 + job.errand.following.count
        }
        if finished[handedOn] == nil, !crew.isIdle, let (job, trial) = try crew.next() { try take(trial, of: job) }
        returned.formUnion(crew.takeReturnedSeeds().map(order.number))
        while !hasTime, returned.remove(handedOn) != nil { handedOn += 1 }
        guard let trial = finished.removeValue(forKey: handedOn) else { return nil }
        handedOn += 1
        return (order.seed(handedOn - 1), trial, order.repeats(handedOn - 1) && !trial.digest.isEmpty)
    }

    /// Those that have ended and were not handed on, for when the search is broken off.
    mutating func stragglers() throws -> [(seed: UInt64, trial: Trial)] {
        while let (job, trial) = try crew.next(waiting: false) { try take(trial, of: job) }
        return finished.merging(originals) { first, _ in first }.sorted { $0.key < $1.key }.map { (order.seed($0), $1) }
    }

    /// Quick seeds go several at a time, since waking a worker for each would be much of their cost. They are never more
    /// than a worker has been seen to run, nor more than its part of what is left.
    private var nextJob: Crew.Job {
        let (seed, now) = (order.seed(started), ContinuousClock.now)
        guard !order.repeats(started) else { return Crew.Job(manuscript, Errand(seed: seed, yield: .log)) }
        let each = (now - start) * crew.size / max(handedOn, 1)
        let count = min(handedOn, (order.share - started) / 2) / crew.size
        let further = (started + 1..<order.share).prefix(min(count, Int(Self.stint / max(each, .milliseconds(1)))))
            .prefix { !order.repeats($0) }
        var job = Crew.Job(manuscript, Errand(seed: seed, following: further.map(order.seed), yield: .symptoms))
        // Well before the estimate, since a worker that ends early would stand idle.
        job.expected = now + each * further.count * 0.6...now + Self.stint * 4
        return job
    }

    private mutating func take(_ trial: Trial, of job: Crew.Job) throws {
        let number = order.number(of: job.errand.seed ?? 0)
        if var original = originals.removeValue(forKey: number) {
            original.symptoms += trial.difference(from: original).map { [$0] } ?? []
            original.log = Bytes()
            finished[number] = original
        } else if job.errand.yield == .log, !trial.digest.isEmpty {
            originals[number] = trial
            try crew.start(Crew.Job(manuscript, job.errand, needsFreshWorker: true))
        } else {
            finished[number] = trial
        }
    }
}
