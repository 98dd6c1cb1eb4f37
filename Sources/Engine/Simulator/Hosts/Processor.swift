import SquallCore

/// A node's cores, and the work that waits for them in order of arrival.
struct Processor {
    let cpu: CPU
    var backlog: Fifo<Job> = Fifo()
    /// When the last output that belongs to no stream is due.
    var lastOutput: Instant = .start
    private var busyUntil: [Instant]

    init(_ cpu: CPU) {
        self.cpu = cpu
        busyUntil = Array(repeating: .start, count: cpu.cores)
    }

    func idleCore(at now: Instant) -> Int? { busyUntil.firstIndex { $0 <= now } }

    mutating func occupy(_ core: Int, until end: Instant) { busyUntil[core] = end }
}
