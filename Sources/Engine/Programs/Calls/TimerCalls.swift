import Glibc
import SquallCore

/// Timers that go off while a program does something else: `timerfd`, and the alarm of each process.
final class TimerCalls: CallFamily {
    private final class Timer {
        enum Effect {
            case file(FileIdentity, end: Descriptor, clock: Int32)
            case alarm(GuestProcess)
        }

        let effect: Effect
        var deadline: Instant = .never
        var period: Interval = .zero
        var isSetToDate: Bool = false
        /// How often it has gone off since it was last read or set.
        var expirations: Int = 0

        init(_ effect: Effect) { self.effect = effect }
    }

    private let table: ProcessTable
    private let clock: GuestClock
    private var timers: [Timer] = []

    init(_ table: ProcessTable, clock: GuestClock) {
        self.table = table
        self.clock = clock
    }

    var handlers: KeyValuePairs<String, Handler> {
        [
            "timerfd_create": createFile, "timerfd_settime": setFile, "timerfd_gettime": getFile, "alarm": alarm,
            "setitimer": setAlarm, "getitimer": getAlarm,
        ]
    }

    var nextDeadline: Instant { timers.reduce(.never) { min($0, $1.deadline) } }

    func fire() {
        let now = clock.now
        guard nextDeadline <= now else { return }
        forgetUnused()
        for timer in timers where timer.deadline <= now {
            let count = timer.period == .zero ? 1 : 1 + (now - timer.deadline).nanoseconds / timer.period.nanoseconds
            timer.deadline = timer.period == .zero ? .never : timer.deadline + timer.period * count
            switch timer.effect {
            case .file(_, let end, _):
                if timer.expirations == 0 { end.ring() }
                timer.expirations += count
            case .alarm(let process):
                kill(process.id, SIGALRM)
                table.mayHaveSignals = true
            }
        }
    }

    func wallClockMoved(by shift: Interval) {
        for timer in timers where timer.isSetToDate && timer.deadline != .never {
            timer.deadline = timer.deadline + (.zero - shift)
        }
    }

    private func forgetUnused() {
        timers.removeAll { timer in
            switch timer.effect {
            case .file(_, let end, _): end.isAbandoned
            case .alarm(let process): !table.processes.contains { $0 === process }
            }
        }
    }

    /// `itimerspec` and `itimerval` hold the period, and then the time that is left.
    private func describe(_ timer: Timer, to call: Call, at address: Address, in unit: GuestTime.Unit) throws {
        guard address != 0 else { return }
        let times = [timer.period, timeLeft(of: timer)].map { GuestTime($0, in: unit) }
        try call.memory.write(all: times, at: address)
    }

    private func set(_ timer: Timer, by call: Call, from address: Address, in unit: GuestTime.Unit, on clockID: Int32?)
        throws
    {
        let times = try call.memory.read(GuestTime.self, count: 2, at: address).map { try $0.interval(in: unit) }
        let deadline = clockID.map { clock.instant(at: times[1], on: $0) } ?? clock.now + times[1]
        timer.period = times[0]
        timer.isSetToDate = clockID == CLOCK_REALTIME
        timer.deadline = times[1] == .zero ? .never : deadline
    }

    private func timeLeft(of timer: Timer) -> Interval {
        timer.deadline == .never ? .zero : max(timer.deadline - clock.now, GuestClock.tick)
    }

    // MARK: Files

    /// Nil unless the descriptor is a timer.
    func read(_ call: Call, from copy: Descriptor, _ identity: FileIdentity) throws -> Reply? {
        guard let (timer, _) = file(identity) else { return nil }
        fire()
        guard copy.takeRing() else { return try call.wait(for: POLLIN, on: copy, isBlocking: copy.isBlocking) }
        try call.memory.write(timer.expirations, at: call[1])
        timer.expirations = 0
        return .result(8)
    }

    private func file(_ identity: FileIdentity) -> (timer: Timer, clock: Int32)? {
        for timer in timers { if case .file(identity, _, let clock) = timer.effect { return (timer, clock) } }
        return nil
    }

    private func createFile(_ call: Call) throws -> Reply {
        forgetUnused()
        let standIn = try StandIn(for: call, flags: call.integer(1))
        timers.append(Timer(.file(standIn.identity, end: standIn.end, clock: call.integer(0))))
        return .result(standIn.number)
    }

    private func setFile(_ call: Call) throws -> Reply {
        let copy = try call.descriptor()
        guard let (timer, clockID) = file(copy.status.identity) else { throw CallFailure.error(EINVAL) }
        try describe(timer, to: call, at: call[3], in: .nanoseconds)
        try set(
            timer, by: call, from: call[2], in: .nanoseconds, on: call.integer(1) & TIMER_ABSTIME == 0 ? nil : clockID)
        if timer.expirations > 0 { copy.takeRing() }
        timer.expirations = 0
        return .result(0)
    }

    private func getFile(_ call: Call) throws -> Reply {
        guard let (timer, _) = file(try call.descriptor().status.identity) else { throw CallFailure.error(EINVAL) }
        try describe(timer, to: call, at: call[1], in: .nanoseconds)
        return .result(0)
    }

    // MARK: Alarms

    private func alarm(of process: GuestProcess) -> Timer {
        for timer in timers { if case .alarm(let owner) = timer.effect, owner === process { return timer } }
        timers.append(Timer(.alarm(process)))
        return timers[timers.count - 1]
    }

    /// Computing takes no time here, so the timers that count CPU time never go off.
    private func intervalTimer(for call: Call) -> Timer {
        call.integer(0) == ITIMER_REAL.rawValue ? alarm(of: call.thread.process) : Timer(.alarm(call.thread.process))
    }

    private func alarm(_ call: Call) -> Reply {
        let (timer, seconds) = (alarm(of: call.thread.process), Int(UInt32(truncatingIfNeeded: call[0])))
        let left = Int(timeLeft(of: timer).seconds.rounded(.up))
        timer.period = .zero
        timer.deadline = seconds == 0 ? .never : clock.now + .seconds(seconds)
        return .result(left)
    }

    private func setAlarm(_ call: Call) throws -> Reply {
        let timer = intervalTimer(for: call)
        try describe(timer, to: call, at: call[2], in: .microseconds)
        try set(timer, by: call, from: call[1], in: .microseconds, on: nil)
        return .result(0)
    }

    private func getAlarm(_ call: Call) throws -> Reply {
        try describe(intervalTimer(for: call), to: call, at: call[1], in: .microseconds)
        return .result(0)
    }
}
