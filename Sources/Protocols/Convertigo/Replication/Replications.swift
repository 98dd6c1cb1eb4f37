import SquallCore
import SquallWeb

/// A client's replications, and the calls that wait for them. A turn visits only those that it concerns.
struct Replications {
    typealias Databases = OrderedTable<Bytes, LocalDatabase>

    private struct Run {
        var replicator: Replicator
        /// The number of the call that started it.
        let call: Int
        let requestable: Bytes
        /// Whether its call waits for it.
        var isAwaited: Bool = true
        /// Whether it has a request that waits for a connection.
        var isQueued: Bool = false
        /// As it was when the indexes were last brought up to date.
        var condition: Replicator.Condition = Replicator.Condition()
    }

    private struct OpenCall {
        let call: Call
        /// How many of its replications have neither caught up nor failed.
        var awaited: Int
        /// The first failure among them.
        var error: CallError?
    }

    private struct Address: Hashable {
        let database: Bytes
        let direction: Direction
    }

    /// A run's place in a line, by time and then by age.
    private struct Turn: Comparable {
        let time: Instant
        let run: Int

        static func < (a: Turn, b: Turn) -> Bool { (a.time, a.run) < (b.time, b.run) }
    }

    var service: LiveService = LiveService()
    private(set) var busyCount: Int = 0

    /// Runs and calls are numbered in the order of their start.
    private var lastNumber: Int = 0
    private var runs: NumberMap<Run> = NumberMap()
    private var calls: NumberMap<OpenCall> = NumberMap()
    private var endedCalls: SortedList<Int> = SortedList()

    private var byAddress: [Address: Int] = [:]
    private var byStream: NumberMap<Int> = NumberMap()
    private var retries: SortedList<Turn> = SortedList()
    /// Those with a request that waits for a connection.
    private var queue: SortedList<Turn> = SortedList()
    /// Those that may have a new request.
    private var stirred: [Int] = []
    /// Those that have a verdict, or are over.
    private var withNews: [Int] = []
    private var alarm: Instant = .never

    var nextAttempt: Instant { retries.first?.time ?? .never }

    mutating func start(_ replicators: [Replicator], for call: Call) {
        lastNumber += 1
        let number = lastNumber
        calls.set(OpenCall(call: call, awaited: replicators.count), for: number)
        for replicator in replicators {
            lastNumber += 1
            runs.set(Run(replicator: replicator, call: number, requestable: call.requestable), for: lastNumber)
            byAddress[Address(database: replicator.name, direction: replicator.direction)] = lastNumber
            if replicator.isContinuous { service.add(lastNumber, replicator.direction) }
            change(lastNumber) { _ in }
        }
    }

    mutating func stop(_ direction: Direction, of database: Bytes, _ context: inout Context) {
        service.hasFailed = false
        guard let number = byAddress[Address(database: database, direction: direction)] else { return }
        change(number) { $0.replicator.stop(&context) }
        remove(number, with: CallError("cancelled", "the \(direction.rawValue) was stopped"))
    }

    mutating func noteWrites(to database: Bytes) {
        if let push = byAddress[Address(database: database, direction: .push)] { stirred.append(push) }
    }

    /// Returns the position of the database that the input may have written to.
    mutating func handle(_ input: Input, in databases: inout Databases, _ jar: CookieJar, _ context: inout Context)
        -> Int?
    {
        var position: Int?
        func pass(to number: Int) {
            stirred.append(number)
            change(number) { run in
                position = databases.position(of: run.replicator.name)
                if let position { run.replicator.handle(input, &databases.values[position].database, jar, &context) }
            }
        }
        if case .reachability = input { runs.keys.sorted().forEach(pass) }
        if let number = input.stream.flatMap({ byStream[$0.key] }) { pass(to: number) }
        return position
    }

    /// Has each work out its next request, and sends those that have waited longest until `limit` are under way.
    mutating func advance(
        in databases: inout Databases, _ jar: CookieJar, isOnline: Bool, startsOver: Bool, sendingAtMost limit: Int?,
        _ context: inout Context
    ) {
        let now = context.now
        if startsOver { stirred = runs.keys }
        if nextAttempt <= now { stirred += retries.prefix { $0.time <= now }.map(\.run) }
        if stirred.count > 1 { stirred.sort() }
        for (index, number) in stirred.enumerated() where index == 0 || number != stirred[index - 1] {
            var joinsQueue = false
            change(number) { run in
                guard let position = databases.position(of: run.replicator.name) else { return }
                if startsOver { run.replicator.startOver(&context) }
                let hasRequest = run.replicator.advance(
                    databases.values[position].database, jar, isOnline: isOnline, &context)
                joinsQueue = hasRequest && !run.isQueued
                if hasRequest { run.isQueued = true }
            }
            if joinsQueue { queue.add(Turn(time: now, run: number)) }
            // Where connections are not scarce, no request waits to see what the others want.
            if limit == nil { send(atMost: .max, in: &databases, &context) }
        }
        stirred.removeAll(keepingCapacity: true)
        send(atMost: limit ?? .max, in: &databases, &context)
    }

    /// A call whose replications have all caught up or failed.
    mutating func nextEnding(_ context: inout Context) -> (call: Call, error: CallError?)? {
        if !withNews.isEmpty {
            for number in withNews.sorted() { takeNews(of: number, &context) }
            withNews = []
        }
        guard let number = endedCalls.first, let ended = calls.remove(number) else { return nil }
        endedCalls.remove(at: 0)
        return (ended.call, ended.error)
    }

    /// Ends a turn: sets the timer, and tells the judge how the continuous ones stand.
    mutating func rest(_ options: ClientOptions, _ context: inout Context) {
        // One that is due now waits for a login, whose end is a turn too.
        let due = nextAttempt > context.now ? nextAttempt : .never
        if due != alarm { context.setTimer(Client.Timer.retry, at: due) }
        alarm = due

        let stream = service.oldestPull.flatMap { runs.update($0) { $0.condition.stream } }
        service.update(pullingThrough: stream ?? nil, options, &context)
    }

    private mutating func send(atMost limit: Int, in databases: inout Databases, _ context: inout Context) {
        while busyCount < limit, let turn = queue.first {
            queue.remove(at: 0)
            change(turn.run) { run in
                run.isQueued = false
                guard let position = databases.position(of: run.replicator.name) else { return }
                run.replicator.takeTurn(&databases.values[position].database, &context)
            }
        }
    }

    private mutating func takeNews(of number: Int, _ context: inout Context) {
        guard let run = runs[number] else { return }
        if let verdict = run.replicator.verdict {
            change(number) { run in
                run.replicator.verdict = nil
                run.isAwaited = false
            }
            let error: CallError? = if case .failure(let error) = verdict { error } else { nil }
            if run.isAwaited { release(run.call, with: error) }
            if !run.isAwaited, let error { context.emit(error, requestable: run.requestable, tag: run.replicator.tag) }
        }
        guard run.replicator.isOver else { return }
        if run.replicator.isContinuous { service.hasFailed = true }
        remove(number, with: nil)
    }

    /// `error` is for its call, if that still waits for it.
    private mutating func remove(_ number: Int, with error: CallError?) {
        guard let run = runs.remove(number) else { return }
        byAddress[Address(database: run.replicator.name, direction: run.replicator.direction)] = nil
        reindex(number, from: run.condition, to: Replicator.Condition(), isContinuous: run.replicator.isContinuous)
        if run.replicator.isContinuous { service.remove(number) }
        if run.isAwaited { release(run.call, with: error) }
    }

    /// The call has one replication fewer to wait for.
    private mutating func release(_ number: Int, with error: CallError?) {
        let awaited = calls.update(number) { call in
            call.error = call.error ?? error
            call.awaited -= 1
            return call.awaited
        }
        if awaited == 0 { endedCalls.add(number) }
    }

    /// Every change to a run goes through here, which keeps the indexes true. A run that has gone is passed over.
    private mutating func change(_ number: Int, _ work: (inout Run) -> Void) {
        var (old, new, isContinuous) = (Replicator.Condition(), Replicator.Condition(), false)
        runs.update(number) { run in
            work(&run)
            (old, new, isContinuous) = (run.condition, run.replicator.condition, run.replicator.isContinuous)
            run.condition = new
        }
        reindex(number, from: old, to: new, isContinuous: isContinuous)
    }

    private mutating func reindex(
        _ number: Int, from old: Replicator.Condition, to new: Replicator.Condition, isContinuous: Bool
    ) {
        if old.retryAt != new.retryAt {
            retries.remove(Turn(time: old.retryAt, run: number))
            if new.retryAt != .never { retries.add(Turn(time: new.retryAt, run: number)) }
        }
        if old.stream != new.stream {
            if let stream = old.stream { byStream.remove(stream.key) }
            if let stream = new.stream { byStream.set(number, for: stream.key) }
        }
        if old.isBusy != new.isBusy { busyCount += new.isBusy ? 1 : -1 }
        if new.hasNews, !old.hasNews { withNews.append(number) }
        if isContinuous { service.recount(from: old, to: new) }
    }
}
