import SquallCore

/// The room for bytes that the process has not read. It grows as Linux's does, with what is read in a round trip.
struct ReceiveBuffer {
    /// Half of `tcp_rmem`'s default and of its maximum. The kernel's bookkeeping takes the other half.
    private static var capacities: ClosedRange<Int> { (64 << 10)...(16 << 20) }

    /// Timestamps of this end's clock. A round trip has passed once the peer echoes a later one than the round's start.
    private var roundStart: UInt32 = 0
    var latestEcho: UInt32 = 0
    private var capacity: Int32 = Int32(capacities.lowerBound)
    private(set) var unread: Int32 = 0
    private var readInRound: Int32 = 0
    private var mostReadInRound: Int32 = Int32(CongestionWindow.initialSize * Segment.maximumSize)

    /// In the steps that the window scale leaves.
    var window: Int { (Int(max(capacity &- unread, 0)) >> Segment.windowScale) << Segment.windowScale }

    /// As in Linux: when a window of at most half the buffer has doubled.
    func isWorthAnnouncing(after known: Int) -> Bool {
        known <= capacity / 2 && window >= max(2 * known, Segment.maximumSize)
    }

    /// The connection opens.
    mutating func start(at timestamp: UInt32) { roundStart = timestamp }

    mutating func hold(_ count: Int) { unread += Int32(count) }

    mutating func release(_ count: Int) { unread = max(unread - Int32(count), 0) }

    /// The process has read so many bytes.
    @inline(__always) mutating func didRead(_ count: Int, at now: Instant) {
        readInRound = Int32(truncatingIfNeeded: min(Int(readInRound) &+ count, Self.capacities.upperBound))
        guard Int32(bitPattern: latestEcho &- roundStart) > 0 else { return }
        if readInRound > mostReadInRound { grow() }
        roundStart = KernelClock.milliseconds(at: now)
        readInRound = 0
    }

    /// To twice what was read, and more while the sender is still speeding up.
    @inline(never) private mutating func grow() {
        let (read, before) = (Int(readInRound), Int(mostReadInRound))
        let steady = 2 * read + 16 * Segment.maximumSize
        let wanted = steady + 2 * steady * (read - before) / before
        capacity = max(capacity, Int32(min(wanted, Self.capacities.upperBound)))
        mostReadInRound = readInRound
    }
}
