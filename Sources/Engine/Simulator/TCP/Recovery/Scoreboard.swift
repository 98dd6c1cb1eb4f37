import SquallCore

/// What has become of each unacknowledged segment (RFC 6675), with losses found by time (RACK, RFC 8985).
///
/// A segment is lost once a later one has arrived, and it has had a round trip to do so itself.
struct Scoreboard {
    /// What one acknowledgement has newly shown to have arrived.
    struct Arrivals {
        var packets: Int = 0
        /// When the earliest of them was sent.
        var firstSentAt: Instant = .never
        var hasRetransmission: Bool = false
    }

    private enum Fate {
        case inFlight, lost
        /// So have all before the entry that lies `run` further on.
        case arrived(run: Int)
    }

    private struct Entry {
        let sequence: Int
        let chunk: Chunk
        /// Its latest transmission: when that was, and its place among all.
        var sentAt: Instant
        var turn: Int
        var fate: Fate = .inFlight
        var wasResent: Bool = false
    }

    /// By sequence number. Those before `first` are acknowledged, and are dropped in bulk.
    private var entries: [Entry] = []
    private var first: Int = 0
    /// In the order of sending. One is stale once its entry has another turn, or is no longer in flight.
    private var transmissions: Fifo<(sequence: Int, turn: Int)> = Fifo()
    private var turns: Int = 0
    /// The last transmission that is known to have arrived, and how long that took.
    private var latestArrival: (turn: Int, roundTrip: Interval)
    /// No segment before this sequence number is lost.
    private var startOfLosses: Int = .max
    /// No segment from this sequence number on has been sent again.
    private var endOfRetransmissions: Int = 0
    private(set) var inFlight: Int = 0
    private(set) var lost: Int = 0

    /// `chunks` are in flight, and start at `sequence`.
    init(_ chunks: [Chunk], from sequence: Int, roundTrip: Interval) {
        latestArrival = (0, roundTrip)
        var sequence = sequence
        for chunk in chunks {
            add(chunk, at: sequence)
            sequence += chunk.length
        }
    }

    /// How many have arrived beyond a hole.
    var selected: Int { entries.count - first - inFlight - lost }
    /// Whether an acknowledgement could be for either of two transmissions.
    var holdsRetransmission: Bool { endOfRetransmissions > (first < entries.count ? entries[first].sequence : .max) }

    // MARK: Sending

    mutating func add(_ chunk: Chunk, at sequence: Int) {
        entries.append(Entry(sequence: sequence, chunk: chunk, sentAt: chunk.sentAt, turn: 0))
        inFlight += 1
        transmit(entries.count - 1, at: chunk.sentAt)
    }

    mutating func resendFirstLost(at now: Instant) -> TCPSender.Piece {
        var index = index(of: startOfLosses)
        search: while true {
            switch entries[index].fate {
            case .lost: break search
            case .inFlight: index += 1
            case .arrived(let run): index += run
            }
        }
        startOfLosses = entries[index].sequence + 1
        return resend(index, at: now)
    }

    mutating func resendLast(at now: Instant) -> TCPSender.Piece { resend(entries.count - 1, at: now) }

    private mutating func resend(_ index: Int, at now: Instant) -> TCPSender.Piece {
        change(index, to: .inFlight)
        entries[index].wasResent = true
        endOfRetransmissions = max(endOfRetransmissions, entries[index].sequence + 1)
        transmit(index, at: now)
        return TCPSender.Piece(sequence: entries[index].sequence, chunk: entries[index].chunk, isRetransmission: true)
    }

    private mutating func transmit(_ index: Int, at now: Instant) {
        turns += 1
        entries[index].sentAt = now
        entries[index].turn = turns
        transmissions.append((entries[index].sequence, turns))
    }

    // MARK: Acknowledgements

    mutating func take(_ segment: Segment, at now: Instant, leastRoundTrip: Interval) -> Arrivals {
        var arrivals = Arrivals()
        for block in [Int.min..<segment.acknowledgement] + segment.sackBlocks {
            let (start, end) = (index(of: block.lowerBound), index(of: block.upperBound))
            var index = start
            while index < end {
                if case .arrived(let run) = entries[index].fate {
                    index += run
                    continue
                }
                note(arrivalOf: entries[index], shownBy: segment, at: now, leastRoundTrip, &arrivals)
                change(index, to: .arrived(run: 1))
            }
            // Later acknowledgements repeat the block, and can then step over it.
            if start < end { entries[start].fate = .arrived(run: index - start) }
        }
        first = index(of: segment.acknowledgement)
        if first > entries.count / 2 {
            entries.removeFirst(first)
            first = 0
        }
        return arrivals
    }

    private mutating func note(
        arrivalOf entry: Entry, shownBy segment: Segment, at now: Instant, _ least: Interval, _ arrivals: inout Arrivals
    ) {
        arrivals.packets += 1
        arrivals.firstSentAt = min(arrivals.firstSentAt, entry.sentAt)
        arrivals.hasRetransmission = arrivals.hasRetransmission || entry.wasResent
        // An answer that comes too soon, or echoes an earlier time, is to an earlier transmission.
        let isEchoEarlier = entry.sequence < segment.acknowledgement && segment.echoes(before: entry.sentAt)
        let isAmbiguous = entry.wasResent && (now - entry.sentAt < least || isEchoEarlier)
        guard entry.turn > latestArrival.turn, !isAmbiguous else { return }
        latestArrival = (entry.turn, now - entry.sentAt)
    }

    // MARK: Losses

    /// Returns when the next segment that has been overtaken will count as lost, if any is left.
    mutating func findLosses(at now: Instant, allowing reordering: Interval) -> Instant? {
        markLost(before: latestArrival.turn, at: now, allowing: reordering)
    }

    /// After a timeout the first segment is lost, and so is any that has had a round trip to arrive.
    mutating func timeOut(at now: Instant, allowing reordering: Interval) {
        change(first, to: .lost)
        _ = markLost(before: .max, at: now, allowing: reordering)
    }

    /// What seemed lost is only late.
    mutating func forgetLosses() {
        guard lost > 0 else { return }
        let waiting = (first..<entries.count).filter { if case .arrived = entries[$0].fate { false } else { true } }
        transmissions = Fifo()
        for index in waiting.sorted(by: { entries[$0].turn < entries[$1].turn }) {
            change(index, to: .inFlight)
            transmissions.append((entries[index].sequence, entries[index].turn))
        }
    }

    private mutating func markLost(before limit: Int, at now: Instant, allowing reordering: Interval) -> Instant? {
        while let (sequence, turn) = transmissions.first, turn < limit {
            let index = index(of: sequence)
            if index < entries.count, entries[index].turn == turn, case .inFlight = entries[index].fate {
                let due = entries[index].sentAt + latestArrival.roundTrip + reordering
                guard due <= now else { return due }
                change(index, to: .lost)
            }
            _ = transmissions.removeFirst()
        }
        return nil
    }

    private mutating func change(_ index: Int, to fate: Fate) {
        count(entries[index].fate, by: -1)
        count(fate, by: 1)
        entries[index].fate = fate
        if case .lost = fate { startOfLosses = min(startOfLosses, entries[index].sequence) }
    }

    private mutating func count(_ fate: Fate, by change: Int) {
        switch fate {
        case .inFlight: inFlight += change
        case .lost: lost += change
        case .arrived: break
        }
    }

    /// Of the first unacknowledged entry that starts at or after the sequence number.
    private func index(of sequence: Int) -> Int { max(entries.partitionPoint { $0.sequence >= sequence }, first) }
}
