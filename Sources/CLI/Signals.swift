import Glibc
import Synchronization

/// Notes Ctrl-C, so that a run can end in good order or remove its half-written files on the way out.
enum Signals {
    struct Interrupted: Error {
        let number: Int32
        /// What is left of the work.
        let remains: String
    }

    private static let received: Atomic<Int32> = Atomic(0)
    /// When the first came, in milliseconds.
    private static let time: Atomic<Int> = Atomic(0)

    /// A second signal ends the process at once, unless it is an echo: `timeout` signals a process and then its group.
    static func watch(_ numbers: [Int32] = [SIGINT, SIGTERM] + (isIgnored(SIGHUP) ? [] : [SIGHUP])) {
        received.store(0, ordering: .relaxed)
        for number in numbers {
            signal(number) { number in
                var clock = timespec()
                clock_gettime(CLOCK_MONOTONIC, &clock)
                let now = clock.tv_sec * 1000 + clock.tv_nsec / 1_000_000
                if Signals.received.exchange(number, ordering: .relaxed) == 0 {
                    Signals.time.store(now, ordering: .relaxed)
                }
                guard now - Signals.time.load(ordering: .relaxed) > 200 else { return }
                signal(number, SIG_DFL)
                raise(number)
            }
        }
    }

    /// As `nohup` leaves it.
    private static func isIgnored(_ number: Int32) -> Bool {
        let previous = signal(number, SIG_IGN)
        return unsafeBitCast(previous, to: Int.self) == unsafeBitCast(SIG_IGN as sig_t?, to: Int.self)
    }

    static var hasCome: Bool { received.load(ordering: .relaxed) != 0 }
    /// A login that ends is no request to stop.
    static var wasAskedToStop: Bool { hasCome && received.load(ordering: .relaxed) != SIGHUP }

    /// What is left of work that writes its reports as it goes.
    static var partialReports: String { "the reports hold what ran" }

    static func check(leaving remains: String = "no report was written") throws(Interrupted) {
        let number = received.load(ordering: .relaxed)
        if number != 0 { throw Interrupted(number: number, remains: remains) }
    }
}
