import SquallCore
import SquallScenario
import SquallWorkers

/// Runs the seeds of one scenario, and hands on their runs in the order of the seeds, whichever ends first.
package struct Search {
    /// Which seeds to run.
    package struct Order {
        let first: UInt64
        let count: Int
        let shard: Shard
        let deadline: ContinuousClock.Instant?

        package init(first: UInt64, count: Int, shard: Shard, deadline: ContinuousClock.Instant?) {
            self.first = first
            self.count = count
            self.shard = shard
            self.deadline = deadline
        }

        var share: Int { count / shard.count + (shard.index < count % shard.count ? 1 : 0) }

        func seed(_ number: Int) -> UInt64 { first &+ UInt64(number) &* UInt64(shard.count) &+ UInt64(shard.index) }
        func number(of seed: UInt64) -> Int { Int((seed &- first) / UInt64(shard.count)) }

        /// Every hundredth seed is run twice, however they are shared out.
        func repeats(_ number: Int) -> Bool { (seed(number) &- first).isMultiple(of: 100) }
    }

    /// About how long a worker is to be busy with one request, so that none is left with much to do at the end.
    private static var stint: Duration { .milliseconds(100) }

    private let start: ContinuousClock.Instant = .now
    private let document: ScenarioDocument.Source
    private let order: Order
    private let pool: WorkerPool
    private var started: Int = 0
    private var handedOn: Int = 0
    private var finished: [Int: RunResult] = [:]
    /// Those that a job gave back, which are run one by one while there is time.
    private var returned: Set<Int> = []
    /// The first runs of the seeds that are being run again.
    private var originals: [Int: RunResult] = [:]

    init(_ document: ScenarioDocument, _ order: Order, _ pool: WorkerPool) {
        (self.document, self.order, self.pool) = (document.source, order, pool)
    }

    var isOver: Bool { pool.isIdle && finished.isEmpty && returned.isEmpty && !hasMore }

    private var hasTime: Bool { order.deadline.map { .now < $0 } ?? true }
    private var hasMore: Bool { started < order.share && (started == 0 || hasTime) }

    /// Nil if none is ready within a moment.
    mutating func next() throws -> (seed: UInt64, runResult: RunResult, isRepeated: Bool)? {
        while pool.hasRoom, hasTime, let number = returned.min() {
            returned.remove(number)
            try pool.start(WorkerPool.Job(document, RunRequest(seed: order.seed(number), yield: .symptoms)))
        }
        // While one seed hangs, the others do not run ahead without bound.
        while pool.hasRoom, hasMore, finished.count < 10_000 {
            let job = nextJob
            try pool.start(job)
            started += 1 + job.request.following.count
        }
        if finished[handedOn] == nil, !pool.isIdle, let (job, runResult) = try pool.next() {
            try take(runResult, of: job)
        }
        returned.formUnion(pool.takeReturnedSeeds().map(order.number))
        while !hasTime, returned.remove(handedOn) != nil { handedOn += 1 }
        guard let runResult = finished.removeValue(forKey: handedOn) else { return nil }
        handedOn += 1
        return (order.seed(handedOn - 1), runResult, order.repeats(handedOn - 1) && !runResult.digest.isEmpty)
    }

    /// Those that have ended and were not handed on, for when the search is broken off.
    mutating func stragglers() throws -> [(seed: UInt64, runResult: RunResult)] {
        while let (job, runResult) = try pool.next(waiting: false) { try take(runResult, of: job) }
        return finished.merging(originals) { first, _ in first }.sorted { $0.key < $1.key }.map { (order.seed($0), $1) }
    }

    /// Quick seeds go several at a time, since waking a worker for each would be much of their cost. They are never more
    /// than a worker has been seen to run, nor more than its part of what is left.
    private var nextJob: WorkerPool.Job {
        let (seed, now) = (order.seed(started), ContinuousClock.now)
        guard !order.repeats(started) else { return WorkerPool.Job(document, RunRequest(seed: seed, yield: .log)) }
        let each = (now - start) * pool.size / max(handedOn, 1)
        let count = min(handedOn, (order.share - started) / 2) / pool.size
        let further = (started + 1..<order.share).prefix(min(count, Int(Self.stint / max(each, .milliseconds(1)))))
            .prefix { !order.repeats($0) }
        var job = WorkerPool.Job(document, RunRequest(seed: seed, following: further.map(order.seed), yield: .symptoms))
        // Well before the estimate, since a worker that ends early would stand idle.
        job.expected = now + each * further.count * 0.6...now + Self.stint * 4
        return job
    }

    private mutating func take(_ runResult: RunResult, of job: WorkerPool.Job) throws {
        let number = order.number(of: job.request.seed ?? 0)
        if var original = originals.removeValue(forKey: number) {
            original.symptoms += runResult.difference(from: original).map { [$0] } ?? []
            original.log = Bytes()
            finished[number] = original
        } else if job.request.yield == .log, !runResult.digest.isEmpty {
            originals[number] = runResult
            try pool.start(WorkerPool.Job(document, job.request, needsFreshWorker: true))
        } else {
            finished[number] = runResult
        }
    }
}
