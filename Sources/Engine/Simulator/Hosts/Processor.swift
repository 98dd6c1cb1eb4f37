import SquallCore
import SquallModel

/// A node's cores, the jobs that wait for them in order of arrival, and the output that is still being paid for.
///
/// A turn is paid for in two stages. One core handles its input. Then its writes are shared among all the cores, ahead of
/// the jobs that wait. The times in here are on the processor's own clock, which stands still while the process is frozen.
struct Processor {
    private enum Step {
        /// The output of a turn whose input has been handled.
        case share([Effect])
        case release(Effect)
    }

    let cpu: CPU
    var backlog: Fifo<Job> = Fifo()
    var alarm: Alarm = Alarm()
    /// How many cores the records say are at work.
    var recordedCores: Int = 0
    private(set) var cores: Cores
    private var agenda: TimerHeap<Step> = TimerHeap()
    /// When each effect's turn is shared out, which must be after the turns of the effects that it follows.
    private var sharing: OutputOrder = OutputOrder()
    /// When each effect leaves.
    private var leaving: OutputOrder = OutputOrder()
    private var lag: Interval = .zero
    private var frozenAt: Instant = .start

    init(_ cpu: CPU) {
        self.cpu = cpu
        cores = Cores(count: cpu.cores)
    }

    /// When there is next something to do, on the simulator's clock.
    func nextDue(at now: Instant) -> Instant {
        cores.hasIdle && !backlog.isEmpty ? now : min(agenda.nextDue, cores.nextEnd) + lag
    }

    /// Adds the output that has been paid for to `effects`. Returns false if nothing was due.
    mutating func release(at now: Instant, into effects: inout EffectQueue) -> Bool {
        let clock = clock(at: now)
        cores.freeFinished(at: clock)
        guard agenda.nextDue <= clock else { return false }
        while agenda.nextDue <= clock {
            switch agenda.removeFirst().task {
            case .share(let output): share(output, at: clock)
            case .release(let effect): effects.append(effect)
            }
        }
        return true
    }

    /// The job that is next, if a core is free for it.
    mutating func takeJob() -> Job? { cores.hasIdle ? backlog.popFirst() : nil }

    /// Begins to pay for a turn that has just been taken, and whose input takes `handling`.
    mutating func pay(_ handling: Interval, thenFor output: [Effect], at now: Instant) {
        let handled = cores.book(handling, at: clock(at: now))
        let start = output.reduce(handled) { max($0, sharing.earliest(for: $1)) }
        for effect in output { sharing.place(effect, at: start) }
        // Even with no output, so that a listener's events wake the processor only when it wakes anyway.
        agenda.add(.share(output), at: start)
    }

    mutating func freeze(at now: Instant) { frozenAt = now }

    mutating func thaw(at now: Instant) { lag += now - frozenAt }

    private func clock(at now: Instant) -> Instant { now + (.zero - lag) }

    /// Books the writes of one turn. Each effect leaves once its own work and all before it in the turn is done.
    private mutating func share(_ output: [Effect], at clock: Instant) {
        var paid = clock
        var announcements: [Effect] = []
        for effect in output {
            if case .announce = effect {
                announcements.append(effect)
                continue
            }
            if let bytes = effect.written { paid = max(paid, cores.book(cpu.timeToWrite(bytes.count), at: clock)) }
            let due = effect.lane == .listener ? clock : max(paid, leaving.earliest(for: effect))
            leaving.place(effect, at: due)
            if effect.isAnnounced {
                for announcement in announcements { agenda.add(.release(announcement), at: due) }
                announcements = []
            }
            agenda.add(.release(effect), at: due)
        }
    }
}

extension Effect {
    fileprivate var written: Bytes? {
        switch self {
        case .send(_, let bytes), .transmit(_, let bytes): bytes
        default: nil
        }
    }

    /// Whether the `sent` events before it describe it.
    fileprivate var isAnnounced: Bool {
        switch self {
        case .send, .close, .abort, .transmit: true
        default: false
        }
    }
}
