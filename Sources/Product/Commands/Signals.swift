import Glibc
import Synchronization

/// Notes Ctrl-C, so that a run can end in good order or remove its half-written files on the way out.
enum Signals {
    struct Interrupted: Error {
        let number: Int32
        let hasReported: Bool
    }

    private static let received: Atomic<Int32> = Atomic(0)

    /// A second signal ends the process at once.
    static func watch() {
        received.store(0, ordering: .relaxed)
        for number in [SIGINT, SIGTERM] {
            signal(number) { number in
                Signals.received.store(number, ordering: .relaxed)
                signal(number, SIG_DFL)
            }
        }
    }

    static var hasCome: Bool { received.load(ordering: .relaxed) != 0 }

    static func check(hasReported: Bool = false) throws(Interrupted) {
        let number = received.load(ordering: .relaxed)
        if number != 0 { throw Interrupted(number: number, hasReported: hasReported) }
    }
}
