import Glibc
import SquallCore
import SquallKit
import SquallScenario

/// The workers of one command. It replaces those that die, and tries again what was lost to a signal from outside.
final class WorkerPool {
    struct Job {
        let document: ScenarioDocument.Source
        var request: RunRequest
        /// Whether it must run in a process that has run nothing else.
        var needsFreshWorker: Bool = false
        /// For the one who started it to know it by.
        var number: Int = 0
        /// When a job of several seeds should end. Its answers can wait until the start, and it is cut short at the end.
        var expected: ClosedRange<ContinuousClock.Instant>?
        fileprivate var wasKilled: Bool = false

        init(_ document: ScenarioDocument.Source, _ request: RunRequest, needsFreshWorker: Bool = false) {
            (self.document, self.request, self.needsFreshWorker) = (document, request, needsFreshWorker)
        }
    }

    static let jobs: Option = Option(name: "--jobs", value: "N", help: "Use this many processes (one for each core)")

    let size: Int
    private var idle: [Worker] = []
    private var busy: [(worker: Worker, job: Job)] = []
    private var returned: [UInt64] = []

    init(_ arguments: Arguments) throws(UsageError) {
        size = min(try arguments.count(Self.jobs) ?? Int(sysconf(Int32(_SC_NPROCESSORS_ONLN))), 512)
    }

    var isIdle: Bool { busy.isEmpty }
    var hasRoom: Bool { busy.count < size }

    func start(_ job: Job) throws(FileError) {
        var worker = idle.popLast()
        if worker == nil || job.needsFreshWorker { worker = try Worker() }
        guard let worker else { return }
        worker.send(job.request, job.document)
        busy.append((worker, job))
    }

    /// Waits a moment for the first seed of a job to end. The job goes on with its other seeds, or gives them back.
    func next(waiting: Bool = true) throws -> (job: Job, runResult: RunResult)? {
        if let ended = try takeAnswer() { return ended }
        if waiting { nap() }
        var watched = busy.map { pollfd(fd: $0.worker.socket, events: Int16(POLLIN), revents: 0) }
        poll(&watched, nfds_t(watched.count), waiting ? 100 : 0)
        for index in watched.indices where watched[index].revents != 0 { busy[index].worker.read() }
        return try takeAnswer()
    }

    /// The seeds that were to follow in a job whose worker died or took too long.
    func takeReturnedSeeds() -> [UInt64] {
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
                throw Memory.Exhausted(job: job.number, place: job.request.seed.map { "seed \($0)" })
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
    func run(_ document: ScenarioDocument, _ request: RunRequest, check: () throws -> Void) throws -> RunResult {
        defer { dismiss() }
        try check()
        try start(Job(document.source, request))
        while true {
            if let (_, runResult) = try next() { return runResult }
            try check()
        }
    }

    /// Ends the workers that are busy.
    func dismiss() { (busy, returned) = ([], []) }
}
