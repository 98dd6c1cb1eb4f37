import Glibc
import SquallCore
import SquallScenario

/// A set of workers. It replaces those that die, and tries again what was lost to a signal from outside.
package final class WorkerPool {
    package struct Job {
        let document: ScenarioDocument.Source
        package fileprivate(set) var request: RunRequest
        /// Whether it must run in a process that has run nothing else.
        var needsFreshWorker: Bool = false
        /// For the one who started it to know it by.
        package var number: Int = 0
        /// When a job of several seeds should end. Its answers can wait until the start, and it is cut short at the end.
        package var expected: ClosedRange<ContinuousClock.Instant>?
        fileprivate var wasKilled: Bool = false

        package init(_ document: ScenarioDocument.Source, _ request: RunRequest, needsFreshWorker: Bool = false) {
            (self.document, self.request, self.needsFreshWorker) = (document, request, needsFreshWorker)
        }
    }

    package let size: Int
    private let masking: (String) -> String
    private var idle: [Worker] = []
    private var busy: [(worker: Worker, job: Job)] = []
    private var returned: [UInt64] = []

    /// Without a `size`, there is a worker for each core. `masking` hides the secrets in what a dying worker has written.
    package init(size: Int?, masking: @escaping (String) -> String) {
        self.size = min(size ?? Int(sysconf(Int32(_SC_NPROCESSORS_ONLN))), 512)
        self.masking = masking
    }

    package var isIdle: Bool { busy.isEmpty }
    package var hasRoom: Bool { busy.count < size }

    package func start(_ job: Job) throws(FileError) {
        var worker = idle.popLast()
        if worker == nil || job.needsFreshWorker { worker = try Worker(masking: masking) }
        guard let worker else { return }
        worker.send(job.request, job.document)
        busy.append((worker, job))
    }

    /// Waits a moment for the first seed of a job to end. The job goes on with its other seeds, or gives them back.
    package func next(waiting: Bool = true) throws -> (job: Job, runResult: RunResult)? {
        if let ended = try takeAnswer() { return ended }
        if waiting { nap() }
        var watched = busy.map { pollfd(fd: $0.worker.socket, events: Int16(POLLIN), revents: 0) }
        poll(&watched, nfds_t(watched.count), waiting ? 100 : 0)
        for index in watched.indices where watched[index].revents != 0 { busy[index].worker.read() }
        return try takeAnswer()
    }

    /// The seeds that were to follow in a job whose worker died or took too long.
    package func takeReturnedSeeds() -> [UInt64] {
        defer { returned = [] }
        return returned
    }

    /// Waking for each answer of a quick seed would be much of its cost.
    private func nap() {
        let now = ContinuousClock.now
        guard let end = busy.map({ $0.job.expected?.lowerBound ?? now }).min(), end > now else { return }
        usleep(useconds_t((end - now) / .microseconds(1)))
    }

    /// The one that has waited longest comes first.
    private func takeAnswer() throws -> (job: Job, runResult: RunResult)? {
        for index in busy.indices {
            guard let answer = try busy[index].worker.takeAnswer() else { continue }
            var (worker, job) = busy.remove(at: index)
            switch answer {
            case .killed where !job.wasKilled:
                returned += job.request.following
                (job.request.following, job.wasKilled, job.needsFreshWorker) = ([], true, true)
                try start(job)
                return try takeAnswer()
            // Twice is no accident.
            case .killed where worker.wasKilledOutright, .outOfMemory:
                throw OutOfMemory(job: job.number, place: job.request.seed.map { "seed \($0)" })
            case .done(let runResult), .killed(let runResult):
                carryOn(after: job, with: worker)
                return (job, runResult)
            }
        }
        return nil
    }

    /// A worker that is not kept ends.
    private func carryOn(after job: Job, with worker: Worker) {
        guard worker.isAlive else {
            returned += job.request.following
            return
        }
        guard let request = job.request.rest else { return idle.append(worker) }
        guard job.expected.map({ .now < $0.upperBound }) ?? true else {
            returned += job.request.following
            return
        }
        var rest = job
        rest.request = request
        busy.append((worker, rest))
    }

    /// `check` is called while it waits, and may throw to give the job up.
    package func run(_ document: ScenarioDocument, _ request: RunRequest, check: () throws -> Void) throws -> RunResult
    {
        defer { dismiss() }
        try check()
        try start(Job(document.source, request))
        while true {
            if let (_, runResult) = try next() { return runResult }
            try check()
        }
    }

    /// Ends the workers that are busy.
    package func dismiss() { (busy, returned) = ([], []) }
}
