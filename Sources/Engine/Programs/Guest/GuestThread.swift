import CTracing
import Glibc
import SquallCore

final class GuestProcess {
    let id: pid_t
    /// As the program knows it.
    let ownID: pid_t
    /// The thread that cannot go on until this process, which it made with `vfork`, execs or ends.
    var lender: GuestThread?
    private let handle: Descriptor?

    init(id: pid_t, ownID: pid_t) {
        self.id = id
        self.ownID = ownID
        handle = Descriptor(squall_open_process(id))
    }

    /// A copy of one of its descriptors. The file stays open for as long as the copy does.
    func borrow(_ number: Int32) throws(CallFailure) -> Descriptor {
        guard let copy = Descriptor(squall_borrow_descriptor(handle?.number ?? -1, number)) else { throw .error(errno) }
        return copy
    }
}

final class GuestThread {
    enum State {
        case ready
        /// Its call cannot be answered yet.
        case waiting(Wait)
        /// It has run for long without waiting, so time must pass before it goes on.
        case throttled(until: Instant)
        /// Its child has its memory, after a `vfork`.
        case lent
        case gone
    }

    let tracee: Tracee
    let process: GuestProcess
    /// As the program knows it.
    let ownID: pid_t
    var state: State = .ready
    /// The one that it is stopped in, if any.
    var call: Call?
    /// The one that it is stopped at, and is to be given when it goes on.
    var signal: Int32?
    /// Whether it has asked to end, while the rest of its process goes on.
    var isLeavingAlone: Bool = false
    /// How often it has yielded or been throttled since it last waited for something.
    var busyStreak: Int = 0

    init(_ tracee: Tracee, in process: GuestProcess, ownID: pid_t) {
        self.tracee = tracee
        self.process = process
        self.ownID = ownID
    }

    var isLeader: Bool { tracee.id == process.id }
    var isReady: Bool { if case .ready = state { true } else { false } }
    var wait: Wait? { if case .waiting(let wait) = state { wait } else { nil } }

    var deadline: Instant {
        switch state {
        case .waiting(let wait): wait.deadline
        case .throttled(let end): end
        case .ready, .lent, .gone: .never
        }
    }

    /// Has the call of a waiting thread looked at again.
    func wake(because cause: Call.Cause = .change) {
        guard wait != nil else { return }
        state = .ready
        call?.cause = cause
    }
}

/// What a thread waits for. A signal that it would notice ends any wait.
struct Wait {
    var deadline: Instant = .never
    /// Copies of its descriptors, each with the `poll` events that it waits for.
    var descriptors: [(copy: Descriptor, events: Int32)] = []
    /// The signals that are blocked during this wait, if those are not the usual ones.
    var mask: SignalSet?
    /// Signals that it waits to take.
    var signals: SignalSet = []
    var isForChild: Bool = false
    /// Whether it only lets others run.
    var isYield: Bool = false
}
