import SquallCore
import SquallModel

/// A node's cores, the work that waits for them in order of arrival, and the output that is still being paid for.
///
/// Its times are on its own clock, which stands still while the process is frozen.
struct Processor {
    let cpu: CPU
    var backlog: Fifo<Job> = Fifo()
    /// Nil only marks a time.
    var output: TimerHeap<Effect?> = TimerHeap()
    /// When the last output that belongs to no stream is due.
    var lastOutput: Instant = .start
    /// When the last event is due.
    var lastEvent: Instant = .start
    var alarm: Alarm = Alarm()
    private var busyUntil: [Instant]
    private var lag: Interval = .zero
    private var frozenAt: Instant = .start

    init(_ cpu: CPU) {
        self.cpu = cpu
        busyUntil = Array(repeating: .start, count: cpu.cores)
    }

    func clock(at now: Instant) -> Instant { now + (.zero - lag) }

    /// When there is next something to do, on the simulator's clock.
    var nextDue: Instant { min(output.nextDue, backlog.isEmpty ? .never : busyUntil.min() ?? .never) + lag }

    func idleCore(at clock: Instant) -> Int? { busyUntil.firstIndex { $0 <= clock } }

    mutating func occupy(_ core: Int, until end: Instant) { busyUntil[core] = end }

    mutating func freeze(at now: Instant) { frozenAt = now }

    mutating func thaw(at now: Instant) { lag += now - frozenAt }
}
