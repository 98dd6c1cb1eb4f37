import Glibc
import SquallCore

/// Chooses which of a node's threads runs next. One runs at a time, and the choice depends on nothing but the seed.
struct Scheduler {
    private let table: ProcessTable
    private let clock: GuestClock
    private var random: RandomStream

    init(_ table: ProcessTable, clock: GuestClock, random: RandomStream) {
        self.table = table
        self.clock = clock
        self.random = random
    }

    var nextDeadline: Instant { table.threads.reduce(.never) { min($0, $1.deadline) } }

    /// Whether every thread waits for something, and does not just let time pass.
    var isWaiting: Bool {
        table.threads.allSatisfy { if case .lent = $0.state { true } else { $0.wait?.isYield == false } }
    }

    /// Nil if none can run.
    mutating func next() -> GuestThread? {
        // It must run at once, or another thread might take the signal and leave it waiting in the real kernel.
        if table.mayHaveSignals, let thread = signalledThread() { return thread }
        table.mayHaveSignals = false
        wakeThoseWithReadyDescriptors()
        let now = clock.now
        for thread in table.threads where thread.deadline <= now {
            if thread.wait == nil { thread.state = .ready } else { thread.wake() }
        }
        let ready = table.threads.filter(\.isReady)
        return ready.isEmpty ? nil : ready[random.integer(below: ready.count)]
    }

    /// Whether a thread that has woken another gives way. Drawing that is what finds races between them.
    mutating func givesWay() -> Bool { random.chance(0.25) }

    private func signalledThread() -> GuestThread? {
        for thread in table.threads {
            if thread.wait == nil { thread.call?.mayHaveSignal = true }
            guard let wait = thread.wait, !wait.isYield else { continue }
            let status = ThreadStatus(of: thread.tracee.id)
            guard !status.pending.isDisjoint(with: wait.signals) || status.isInterrupted(under: wait.mask) else {
                continue
            }
            thread.wake(because: .signal)
            return thread
        }
        return nil
    }

    private func wakeThoseWithReadyDescriptors() {
        var entries: [pollfd] = []
        var owners: [GuestThread] = []
        for thread in table.threads {
            for (copy, events) in thread.wait?.descriptors ?? [] {
                entries.append(pollfd(fd: copy.number, events: Int16(events), revents: 0))
                owners.append(thread)
            }
        }
        guard !entries.isEmpty else { return }
        entries.poll()
        for (entry, thread) in zip(entries, owners) where entry.revents != 0 { thread.wake() }
    }
}
