import CTracing
import Dispatch
import Glibc
import SquallCore
import Synchronization

/// Ends the wait for a thread that does not come back. It is the one part of a run that goes by the real clock.
final class Watchdog: Sendable {
    enum Finding {
        /// The thread computed for ``ProgramLimit/spin`` and made no system call. It was sent SIGSTOP.
        case spins
        /// The thread slept in the real kernel for ``ProgramLimit/sleep``. Its process was killed.
        case sleeps
    }

    private struct State {
        /// Zero between waits.
        var thread: pid_t = 0
        /// How much CPU time the thread had had when this wait was first seen.
        var workAtStart: Interval?
        var timeAsleep: Interval = .zero
        var finding: Finding?
    }

    private static var period: Interval { .milliseconds(100) }

    private let state: Mutex<State> = Mutex(State())

    /// It watches until the timer is cancelled.
    func start() -> any DispatchSourceTimer {
        let timer = DispatchSource.makeTimerSource()
        let period = DispatchTimeInterval.nanoseconds(Self.period.nanoseconds)
        timer.schedule(deadline: .now() + period, repeating: period)
        timer.setEventHandler { [self] in state.withLock { Self.look(&$0) } }
        timer.activate()
        return timer
    }

    func beginWait(for thread: pid_t) { state.withLock { $0 = State(thread: thread, finding: $0.finding) } }

    func endWait() { beginWait(for: 0) }

    func takeFinding() -> Finding? { state.withLock { $0.finding.take() } }

    private static func look(_ state: inout State) {
        guard state.thread != 0, let (isAsleep, work) = ThreadStatus.activity(of: state.thread) else { return }
        let workAtStart = state.workAtStart ?? work
        state.workAtStart = workAtStart
        state.timeAsleep = isAsleep ? state.timeAsleep + period : .zero
        if state.timeAsleep >= ProgramLimit.sleep {
            state.finding = .sleeps
            kill(state.thread, SIGKILL)
        } else if work - workAtStart >= ProgramLimit.spin {
            state.finding = .spins
            state.workAtStart = work
            squall_signal_thread(ThreadStatus(of: state.thread).process, state.thread, SIGSTOP)
        }
    }
}
