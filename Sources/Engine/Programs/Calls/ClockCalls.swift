import Glibc
import SquallCore

/// Reading the time, and sleeping.
struct ClockCalls: CallFamily {
    let clock: GuestClock

    var handlers: KeyValuePairs<String, Handler> {
        [
            "clock_gettime": { try give(GuestTime(clock.reading(of: $0.integer(0))), to: $0, at: 1) },
            "clock_getres": { try give(GuestTime(Interval(nanoseconds: 1)), to: $0, at: 1) },
            "gettimeofday": {
                try give(GuestTime(clock.reading(of: CLOCK_REALTIME), in: .microseconds), to: $0, at: 0)
            },
            "time": time, "times": times, "sched_yield": yield,
            "nanosleep": { try sleep($0, for: try $0.time(0), remainderAt: 1) },
            "clock_nanosleep": sleepOnClock,
            "clock_settime settimeofday adjtimex clock_adjtime": { _ in throw CallFailure.error(EPERM) },
        ]
    }

    private func give(_ time: GuestTime, to call: Call, at index: Int) throws -> Reply {
        try call.memory.offer(time, at: call[index])
        return .result(0)
    }

    private func time(_ call: Call) throws -> Reply {
        let seconds = clock.reading(of: CLOCK_REALTIME).wholeSeconds
        try call.memory.offer(seconds, at: call[0])
        return .result(seconds)
    }

    private func times(_ call: Call) throws -> Reply {
        try call.memory.offer(tms(), at: call[0])
        return .result(clock.reading(of: CLOCK_MONOTONIC).wholeMilliseconds / 10)
    }

    /// The longer a thread spins, the more time each yield takes, up to a millisecond.
    private func yield(_ call: Call) -> Reply {
        guard call.cause == .made else { return .result(0) }
        let pause = GuestClock.tick * (1 << min(call.thread.busyStreak / 20, 10))
        return .wait(Wait(deadline: call.deadline(after: pause), isYield: true))
    }

    private func sleepOnClock(_ call: Call) throws -> Reply {
        guard let time = try call.time(2) else { throw CallFailure.error(EFAULT) }
        guard call.integer(1) & TIMER_ABSTIME == 0 else {
            return try sleep(call, until: clock.instant(at: time, on: call.integer(0)), remainderAt: nil)
        }
        return try sleep(call, for: time, remainderAt: 3)
    }

    /// Linux's timer slack makes no sleep shorter than 50 µs.
    private func sleep(_ call: Call, for time: Interval?, remainderAt index: Int) throws -> Reply {
        guard let time else { throw CallFailure.error(EFAULT) }
        return try sleep(call, until: call.deadline(after: max(time, .microseconds(50))), remainderAt: index)
    }

    private func sleep(_ call: Call, until deadline: Instant, remainderAt index: Int?) throws -> Reply {
        // Even a sleep of no length lets others run.
        if call.cause != .made, call.hasReached(deadline) { return .result(0) }
        guard call.isInterrupted else { return .wait(Wait(deadline: deadline)) }
        if let index { try call.offerTimeLeft(until: deadline, at: index) }
        throw CallFailure.error(EINTR)
    }
}
