import CTracing
import Glibc
import SquallCore

/// A program from its start to its end, with all that it starts. Dropping it kills them.
final class Guest {
    /// Why it cannot go on.
    enum Failure: Error {
        /// Its first process ended badly, and the others were killed. The status is as `wait` gives it.
        case exited(status: Int32)
        /// It went beyond a ``ProgramLimit``. The text follows the program's name in a sentence.
        case overran(String)
        /// It did something that Squall cannot follow. The text follows its name too.
        case unsupported(String)
    }

    /// How many stops a thread may make before another gets to run.
    private static var slice: Int { 200 }

    let clock: GuestClock
    let console: Console
    let sockets: SocketTable
    /// Whether it has got as far as waiting for something.
    private(set) var hasRested: Bool = false
    private let node: ProgramNode
    private let page: SharedPage
    private let table: ProcessTable
    private let first: GuestProcess
    private let timers: TimerCalls
    private let signals: SignalCalls
    private let futexes: FutexCalls
    private var scheduler: Scheduler
    private var handlers: [Int: Handler] = [:]
    private var stopsSinceRest: Int = 0
    private var waitedSinceRest: Interval = .zero
    private var spins: Int = 0

    /// `epoch` is the date at the start of the run.
    init(_ node: ProgramNode, at now: Instant, epoch: Interval) throws(LaunchFailure) {
        guard let page = SharedPage(), let (console, streams) = Console.make(), let sockets = SocketTable(node) else {
            throw .system("cannot make what a program needs")
        }
        let folder = try node.openFolder()
        let launch = try Launcher(
            program: node.program, files: folder, page: page, streams: streams, watchdog: node.watchdog
        ).launch()
        self.node = node
        self.page = page
        self.console = console
        self.sockets = sockets
        clock = GuestClock(page)
        clock.now = now
        clock.epoch = epoch
        table = ProcessTable(launch)
        first = table.processes[0]
        scheduler = Scheduler(table, clock: clock, random: RandomStream(seed: node.random.next()))
        timers = TimerCalls(table, clock: clock)
        signals = SignalCalls(table)
        futexes = FutexCalls(clock: clock)

        let families: [any CallFamily] = [
            timers, signals, futexes, ClockCalls(clock: clock), SystemCalls(node: node, clock: clock), PollCalls(),
            ChildCalls(table: table), TCPCalls(sockets: sockets), SocketOptionCalls(sockets: sockets),
            FileCalls(node, folder, isIsolated: launch.isIsolated, clock: clock, console: console),
            TransferCalls(
                node: node, clock: clock, console: console, sockets: sockets, timers: timers, signals: signals),
        ]
        for (names, handler) in families.flatMap(\.handlers) {
            for name in names.split(separator: " ") { handlers[CallFilter.number(of: String(name))] = handler }
        }
        if page.fields.pointee.has_random_addresses {
            node.doubt("this system does not let Squall turn off the randomising of addresses")
        }
        do {
            try SharedPage.install(in: launch.program, from: table.keeperID, random: &node.random)
        } catch {
            throw LaunchFailure(
                description: "cannot give it a clock; Squall runs only 64-bit programs, and needs /proc")
        }
    }

    var hasEnded: Bool { table.processes.isEmpty }

    /// When it next has something to do, unless input comes first.
    var nextDeadline: Instant { min(scheduler.nextDeadline, timers.nextDeadline) }

    /// Waits that end at a date are timed anew, as they are when a real clock is set.
    func setEpoch(_ epoch: Interval) {
        guard epoch != clock.epoch else { return }
        timers.wallClockMoved(by: epoch - clock.epoch)
        clock.epoch = epoch
        for thread in table.threads { thread.wake() }
    }

    /// Runs one thread for a while. Returns false if none can run.
    func step() throws(Failure) -> Bool {
        timers.fire()
        if table.mayHaveSignals {
            for process in signals.killedProcesses { try end(process, status: SIGKILL) }
            signals.updateFiles()
        }
        guard let thread = scheduler.next() else {
            if scheduler.isWaiting { wait(for: min(nextDeadline - clock.now, ProgramLimit.rest)) }
            return false
        }
        do {
            try run(thread)
        } catch CallFailure.died(let status) {
            try end(thread, status: status)
        } catch let failure as Failure {
            throw failure
        } catch {
            throw .unsupported("started a program that Squall cannot give a clock, such as a 32-bit one")
        }
        try console.drain()
        return true
    }

    private func wait(for time: Interval) {
        waitedSinceRest += time
        guard waitedSinceRest >= ProgramLimit.rest else { return }
        waitedSinceRest = .zero
        stopsSinceRest = 0
        hasRested = true
        console.didRest()
    }

    // MARK: One thread's slice

    private func run(_ thread: GuestThread) throws {
        for _ in 0..<Self.slice {
            if let call = thread.call { guard try answer(call) else { return } }
            clock.allow(readings: Self.slice)
            let stop = thread.tracee.resume(delivering: thread.signal.take() ?? 0)
            try countStop()
            switch stop {
            case .call:
                thread.call = Call(by: thread, clock: clock)
            case .cloned(let id, let isVfork):
                return try adopt(id, madeBy: thread, isVfork: isVfork)
            case .execed:
                table.releaseLender(of: thread.process)
                try SharedPage.install(in: thread.tracee, from: table.keeperID, random: &node.random)
            case .signal(SIGSTOP) where node.watchdog.takeFinding() == .spins:
                return try breakSpin(of: thread)
            case .signal(SIGSEGV) where TimeStampCounter.emulate(in: thread.tracee, reading: clock), .step:
                break
            case .signal(SIGSTOP), .signal(SIGTSTP), .signal(SIGTTIN), .signal(SIGTTOU):
                node.remark("was sent a signal to stop, which Squall ignores; use the fault 'freeze'")
            case .signal(let number):
                thread.signal = number
            case .exiting(let status), .gone(let status):
                throw CallFailure.died(status: status)
            }
        }
        thread.state = .throttled(until: clock.now + GuestClock.tick * (1 << min(thread.busyStreak, 12)))
        thread.busyStreak += 1
    }

    /// Returns true if the thread is to go on at once.
    private func answer(_ call: Call) throws -> Bool {
        let thread = call.thread
        let reply: Reply
        do {
            reply = try handlers[call.number]?(call) ?? unhandled(call)
        } catch CallFailure.error(let number) {
            reply = .result(-Int(number))
        }
        switch reply {
        case .pass: break
        case .result(let result), .handOver(let result, _): call.finish(with: result)
        case .interrupted(let alwaysRestarts): try call.interrupt(alwaysRestarts: alwaysRestarts)
        case .wait(let wait):
            thread.state = .waiting(wait)
            thread.busyStreak = wait.isYield ? thread.busyStreak + 1 : 0
            // A signal may be pending already, if it was blocked until now or came while the thread was ready.
            if wait.mask != nil || call.mayHaveSignal { table.mayHaveSignals = true }
            call.mayHaveSignal = false
            // A thread that wakes only to wait again may do so without end.
            if call.cause != .made { try countStop() }
            return false
        }
        thread.call = nil
        guard case .handOver(_, let isCertain) = reply else { return true }
        return !isCertain && !scheduler.givesWay()
    }

    private func unhandled(_ call: Call) -> Reply {
        node.doubt("it made the system call \(CallFilter.name(of: call.number)), which Squall does not handle")
        return .pass
    }

    private func countStop() throws(Failure) {
        clock.advance()
        stopsSinceRest += 1
        guard stopsSinceRest > ProgramLimit.callsWithoutRest else { return }
        throw .overran("spins: it made \(ProgramLimit.callsWithoutRest) system calls and never waited")
    }

    /// The thread may be waiting for another one, or for the time, in a loop that makes no call.
    private func breakSpin(of thread: GuestThread) throws(Failure) {
        let deed = "computed for \(ProgramLimit.spin) of CPU time without waiting or reading the clock"
        node.doubt("it \(deed), so Squall interrupted it")
        spins += 1
        guard spins < ProgramLimit.spins else { throw .overran("spins: \(spins) times it \(deed)") }
        thread.state = .throttled(until: clock.now + .milliseconds(10))
    }

    // MARK: Beginnings and ends

    private func adopt(_ id: pid_t, madeBy parent: GuestThread, isVfork: Bool) throws(Failure) {
        let tracee = Tracee(id: id, watchdog: node.watchdog)
        _ = tracee.wait()
        let child = table.add(tracee, madeBy: parent)
        if isVfork {
            child.process.lender = parent
            parent.state = .lent
        }
        let counts = [
            (table.processes.count, ProgramLimit.processes, "processes at once"),
            (table.processesStarted, ProgramLimit.processesInAll, "processes in all"),
            (table.threads.count, ProgramLimit.threads, "threads at once"),
        ]
        for (count, limit, what) in counts where count > limit {
            throw .overran("forks without end: it started more than \(limit) \(what)")
        }
    }

    private func end(_ thread: GuestThread, status: Int32) throws(Failure) {
        if node.watchdog.takeFinding() == .sleeps {
            let call = CallFilter.name(of: Int(truncatingIfNeeded: thread.tracee.registers.orig_rax))
            throw .unsupported("slept for \(ProgramLimit.sleep) in the system call \(call), where time is not virtual")
        }
        guard thread.isLeavingAlone, !thread.isLeader else { return try end(thread.process, status: status) }
        table.end(thread)
        futexes.wakeThoseWhoseWordChanged()
        // A leader that left early has waited for the last of the others.
        if case let rest = table.threads(of: thread.process), rest.count == 1, rest[0].isLeavingAlone { rest[0].wake() }
    }

    private func end(_ process: GuestProcess, status: Int32) throws(Failure) {
        table.end(process)
        futexes.wakeThoseWhoseWordChanged()
        try console.drain()
        guard process === first, status != 0 else { return }
        for other in table.processes.reversed() { table.end(other) }
        throw .exited(status: status)
    }
}
