import SquallCore
import SquallModel

/// A radio's end of a link, with what that end puts on the air. Its neighbours' packets read nothing else of the link.
struct HeldLink {
    let slot: Int32
    let peer: NodeID
    /// The seconds from one connection event to the next.
    private let interval: Double
    /// For how much longer than an empty packet it took up a channel in its latest event, and when that ceases to count.
    private var excess: Interval = .zero
    private var expiry: Instant = .start

    init(slot: Int32, peer: NodeID, interval: Interval) {
        self.slot = slot
        self.peer = peer
        self.interval = interval.seconds
    }

    mutating func record(excess: Interval, until expiry: Instant) {
        self.excess = excess
        self.expiry = expiry
    }

    func excess(at now: Instant) -> Interval { now < expiry ? excess : .zero }

    /// How many of its events begin in so long a time, on average.
    func events(in window: Interval) -> Double { window.seconds / interval }
}
