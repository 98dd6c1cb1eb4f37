import Glibc
import SquallCore

/// Futexes, on which threads build their locks. The kernel sees none of them, and waiters are woken first in, first out.
final class FutexCalls: CallFamily {
    private enum Operation: Int32 {
        case wait, wake
        case requeue = 3
        case compareAndRequeue
        case lock = 6
        case unlock, tryLock, waitForBits, wakeByBits
        case lockOnAnyClock = 13
    }

    private struct Waiter {
        let thread: GuestThread
        var address: Address
        let bits: UInt32
        /// What the word held when it began to wait. Nil for one that waits to be handed a lock.
        let word: UInt32?
        /// Whether other processes may have the word in their memory too.
        let isShared: Bool
    }

    private static var privateFlag: Int32 { 128 }
    private static var wallClockFlag: Int32 { 256 }
    /// The word of a lock holds its owner's id, and this bit while others wait.
    private static var contended: UInt32 { 1 << 31 }

    private let clock: GuestClock
    private var waiters: [Waiter] = []

    init(clock: GuestClock) { self.clock = clock }

    var handlers: KeyValuePairs<String, Handler> { ["futex": futex] }

    /// Stands in for the wake-ups that Squall cannot match by address: those from another process, and those that the
    /// kernel gives when a thread ends. To wake a waiter without need does no harm.
    func wakeThoseWhoseWordChanged(outside process: GuestProcess? = nil) {
        waiters.removeAll { if case .gone = $0.thread.state { true } else { false } }
        wake(.max) { waiter in
            waiter.isShared && waiter.word != nil && waiter.thread.process !== process
                && waiter.word != (try? waiter.thread.tracee.memory.read(UInt32.self, at: waiter.address))
        }
    }

    private func futex(_ call: Call) throws -> Reply {
        let count = Int(call.integer(2))
        switch Operation(rawValue: call.integer(1) & ~(Self.privateFlag | Self.wallClockFlag)) {
        case .wait: return try wait(call, bits: .max, until: call.deadline(after: try call.time(3)))
        case .waitForBits: return try wait(call, bits: UInt32(truncatingIfNeeded: call[5]), until: try date(of: call))
        case .wake: return wake(call, count: count, bits: .max)
        case .wakeByBits: return wake(call, count: count, bits: UInt32(truncatingIfNeeded: call[5]))
        case .compareAndRequeue where try word(of: call) != UInt32(truncatingIfNeeded: call[5]):
            throw CallFailure.error(EAGAIN)
        case .requeue, .compareAndRequeue: return requeue(call, waking: count)
        case .lock: return try lock(call, until: try date(of: call, isOnWallClock: true))
        case .lockOnAnyClock: return try lock(call, until: try date(of: call))
        case .tryLock: return try lock(call, until: nil)
        case .unlock: return try unlock(call)
        case nil: throw Guest.Failure.unsupported("used futex operation \(call.integer(1)), which Squall does not have")
        }
    }

    private func word(of call: Call) throws(CallFailure) -> UInt32 { try call.memory.read(at: call[0]) }

    private func date(of call: Call, isOnWallClock: Bool = false) throws(CallFailure) -> Instant {
        let isOnWallClock = isOnWallClock || call.integer(1) & Self.wallClockFlag != 0
        return try call.time(3).map { clock.instant(at: $0, on: isOnWallClock ? CLOCK_REALTIME : CLOCK_MONOTONIC) }
            ?? .never
    }

    // MARK: Waiting and waking

    private func wait(_ call: Call, bits: UInt32, until deadline: Instant) throws -> Reply {
        guard call.cause == .made else { return try goOnWaiting(call, until: deadline, alwaysRestarts: false) }
        let word = try word(of: call)
        guard word == UInt32(truncatingIfNeeded: call[2]) else { throw CallFailure.error(EAGAIN) }
        let isShared = call.integer(1) & Self.privateFlag == 0
        waiters.append(Waiter(thread: call.thread, address: call[0], bits: bits, word: word, isShared: isShared))
        return .wait(Wait(deadline: deadline))
    }

    private func goOnWaiting(_ call: Call, until deadline: Instant, alwaysRestarts: Bool) throws -> Reply {
        guard let place = waiters.firstIndex(where: { $0.thread === call.thread }) else { return .result(0) }
        guard call.isInterrupted || call.hasReached(deadline) else { return .wait(Wait(deadline: deadline)) }
        waiters.remove(at: place)
        guard call.isInterrupted else { throw CallFailure.error(ETIMEDOUT) }
        guard alwaysRestarts || deadline == .never else { throw CallFailure.error(EINTR) }
        return .interrupted(alwaysRestarts: alwaysRestarts)
    }

    private func wake(_ call: Call, count: Int, bits: UInt32) -> Reply {
        if call.integer(1) & Self.privateFlag == 0 { wakeThoseWhoseWordChanged(outside: call.thread.process) }
        let woken = wake(count < 0 ? .max : count) { isWaiting($0, on: call) && $0.bits & bits != 0 }.count
        return woken == 0 ? .result(0) : .handOver(result: woken)
    }

    private func requeue(_ call: Call, waking count: Int) -> Reply {
        let woken = wake(count) { isWaiting($0, on: call) }
        let moved = waiters.indices.filter { isWaiting(waiters[$0], on: call) }.prefix(max(Int(call.integer(3)), 0))
        for index in moved { waiters[index].address = call[4] }
        return .result(woken.count + moved.count)
    }

    private func isWaiting(_ waiter: Waiter, on call: Call) -> Bool {
        waiter.address == call[0] && waiter.thread.process === call.thread.process
    }

    @discardableResult private func wake(_ limit: Int, where isMeant: (Waiter) -> Bool) -> [GuestThread] {
        var woken: [GuestThread] = []
        waiters.removeAll { waiter in
            guard woken.count < limit, isMeant(waiter) else { return false }
            waiter.thread.wake()
            woken.append(waiter.thread)
            return true
        }
        return woken
    }

    // MARK: Locks that the kernel hands over

    /// Without a deadline, it does not wait.
    private func lock(_ call: Call, until deadline: Instant?) throws -> Reply {
        guard call.cause == .made else { return try goOnWaiting(call, until: deadline ?? .never, alwaysRestarts: true) }
        let word = try word(of: call)
        guard word & 0x3fff_ffff != 0 else {
            try call.memory.write(word | UInt32(call.thread.ownID), at: call[0])
            return .result(0)
        }
        guard word & 0x3fff_ffff != call.thread.ownID else { throw CallFailure.error(EDEADLK) }
        guard let deadline else { throw CallFailure.error(EAGAIN) }
        try call.memory.write(word | Self.contended, at: call[0])
        waiters.append(Waiter(thread: call.thread, address: call[0], bits: .max, word: nil, isShared: false))
        return .wait(Wait(deadline: deadline))
    }

    private func unlock(_ call: Call) throws -> Reply {
        let heir = wake(1) { isWaiting($0, on: call) }.first
        let flag = waiters.contains { isWaiting($0, on: call) } ? Self.contended : 0
        try call.memory.write(UInt32(heir?.ownID ?? 0) | flag, at: call[0])
        return .handOver(result: 0)
    }
}
