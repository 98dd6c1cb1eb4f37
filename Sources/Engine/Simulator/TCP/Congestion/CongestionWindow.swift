import SquallCore

/// How many packets may be in flight, however small they are (RFC 5681, with Linux's restart after idling).
struct CongestionWindow {
    typealias MakeControl = () -> any CongestionControl

    /// What only a window that has changed needs.
    private final class Growth {
        let control: any CongestionControl
        var threshold: Int = .max
        /// The part of a packet that congestion avoidance has earned.
        var credit: Double = 0

        init(_ control: any CongestionControl) { self.control = control }
    }

    static var initialSize: Int { 10 }

    private var growth: Growth?
    private var packets: Int32 = Int32(initialSize)
    /// The most that were outstanding in the latest round, and whether they filled the window.
    private var mostUsed: Int32 = 0
    private var round: Round = Round(endingAfter: 0)
    private var wasFull: Bool = false

    var size: Int {
        get { Int(packets) }
        set { packets = Int32(max(newValue, 1)) }
    }

    var threshold: Int { growth?.threshold ?? .max }

    /// Whether an acknowledgement could change it. A window that the application leaves unused has proved nothing.
    var isInUse: Bool { wasFull || packets < 2 &* mostUsed }

    mutating func didSend(inFlight: Int, of unacknowledged: Int32, outstanding: Range<Int>) {
        let isFull = inFlight >= size
        guard
            isFull || mostUsed == 0 || round.isOver(at: outstanding.lowerBound &+ 1)
                || !wasFull && unacknowledged > mostUsed
        else { return }
        wasFull = isFull
        mostUsed = unacknowledged
        round = Round(endingAfter: outstanding.upperBound)
    }

    @inline(never) mutating func grow(by feedback: Feedback, _ makeControl: MakeControl) {
        let growth = growth(makeControl)
        if size < growth.threshold, growth.control.endsSlowStart(at: size, feedback) { growth.threshold = size }
        if size < growth.threshold {
            size = min(size + feedback.packets, growth.threshold)
        } else if wasFull {
            growth.credit += growth.control.growth(of: size, feedback) * Double(feedback.packets)
            size += Int(growth.credit)
            growth.credit -= growth.credit.rounded(.down)
        }
    }

    /// Lowers the threshold, and leaves it to the caller how fast the window follows.
    mutating func didLose(_ makeControl: MakeControl) {
        let growth = growth(makeControl)
        growth.threshold = max(growth.control.threshold(afterLossAt: size), 2)
        growth.credit = 0
    }

    mutating func didTimeOut(inFlight: Int) {
        growth?.control.didTimeOut()
        size = inFlight + 1
    }

    /// The loss was none.
    mutating func restore(size: Int, threshold: Int) {
        self.size = max(self.size, size)
        growth?.threshold = max(self.threshold, threshold)
    }

    var hasChanged: Bool { growth != nil }

    /// For each timeout's worth of idling the window halves, down to the initial one (RFC 2861).
    @inline(never) mutating func restart(afterIdling idle: Interval, timeout: Interval, at now: Instant) {
        growth?.control.didIdle(for: idle, at: now)
        guard idle > timeout else { return }
        growth?.threshold = max(threshold, size * 3 / 4)
        size = max(size >> (idle.nanoseconds / timeout.nanoseconds), min(size, Self.initialSize))
    }

    private mutating func growth(_ makeControl: MakeControl) -> Growth {
        let growth = growth ?? Growth(makeControl())
        self.growth = growth
        return growth
    }
}
