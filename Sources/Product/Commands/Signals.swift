import Glibc
import Synchronization

/// Turns Ctrl-C into an error, so that half-written files are removed on the way out.
enum Signals {
    struct Interrupted: Error {
        let number: Int32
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

    static func check() throws(Interrupted) {
        let number = received.load(ordering: .relaxed)
        if number != 0 { throw Interrupted(number: number) }
    }
}
