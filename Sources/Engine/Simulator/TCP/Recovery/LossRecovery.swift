import SquallCore

/// What a sender keeps from the first sign of a loss until it is repaired, and what that does to the congestion window.
final class LossRecovery {
    private enum Phase {
        /// Nothing counts as lost so far.
        case watching
        /// Acknowledgements have shown a loss. Both counts are of packets since then.
        case fast(Episode, arrived: Int, sent: Int)
        case timedOut(Episode)
    }

    /// All losses in what had been sent at its start count as one.
    private struct Episode {
        let end: Int
        let priorSize: Int
        let priorThreshold: Int
        var firstResent: Instant?
    }

    var scoreboard: Scoreboard
    private var phase: Phase = .watching
    /// Retransmissions that the peer has not reported as duplicates.
    private var resent: Int = 0

    init(_ scoreboard: Scoreboard) { self.scoreboard = scoreboard }

    /// Whether the peer has shown a hole, or has failed to answer in time.
    var isUnderWay: Bool { episode != nil || scoreboard.selected > 0 }
    var isReducingWindow: Bool { if case .fast = phase { true } else { false } }
    var isOver: Bool { !isUnderWay && !scoreboard.holdsRetransmission }

    private var episode: Episode? {
        switch phase {
        case .watching: nil
        case .fast(let episode, _, _), .timedOut(let episode): episode
        }
    }

    func didSend(_ piece: TCPSender.Piece, at now: Instant) {
        if piece.isRetransmission { resent += 1 } else { scoreboard.add(piece.chunk, at: piece.sequence) }
        func stamped(_ episode: Episode) -> Episode {
            var episode = episode
            if piece.isRetransmission { episode.firstResent = episode.firstResent ?? now }
            return episode
        }
        switch phase {
        case .watching: break
        case .fast(let episode, let arrived, let sent):
            phase = .fast(stamped(episode), arrived: arrived, sent: sent + 1)
        case .timedOut(let episode): phase = .timedOut(stamped(episode))
        }
    }

    /// Ends the episode if all of it is acknowledged, or if it proves to have been needless.
    func review(_ segment: Segment, advances: Bool, _ window: inout CongestionWindow) {
        if segment.reportsDuplicate { resent -= 1 }
        guard let episode else { return }
        // Either every retransmission was a duplicate (RFC 3708), or this answers an earlier segment (RFC 3522).
        let isNeedless = episode.firstResent.map {
            resent == 0 || advances && segment.echoes(before: $0)
        }
        if isNeedless == true {
            window.restore(size: episode.priorSize, threshold: episode.priorThreshold)
            scoreboard.forgetLosses()
        } else if segment.acknowledgement < episode.end {
            return
        } else if isReducingWindow {
            window.size = window.threshold
        }
        phase = .watching
        resent = 0
    }

    /// Returns when to look again, if a segment may only be late.
    func findLosses(
        _ feedback: Feedback, advances: Bool, _ window: inout CongestionWindow,
        _ makeControl: CongestionWindow.MakeControl
    ) -> Instant? {
        let known = scoreboard.lost
        var due = scoreboard.findLosses(at: feedback.time, allowing: reordering(feedback.leastRoundTrip))
        if episode == nil, scoreboard.lost > 0 {
            phase = .fast(begin(upTo: feedback.outstanding.upperBound, &window, makeControl), arrived: 0, sent: 0)
            // Once one loss is certain, no other is waited for.
            due = scoreboard.findLosses(at: feedback.time, allowing: .zero)
        }
        reduce(&window, arrivals: feedback.packets, isMending: advances && scoreboard.lost == known)
        return due
    }

    /// `isRepeated` if nothing was acknowledged since the last timeout.
    func timeOut(
        _ feedback: Feedback, isRepeated: Bool, _ window: inout CongestionWindow,
        _ makeControl: CongestionWindow.MakeControl
    ) {
        scoreboard.timeOut(at: feedback.time, allowing: reordering(feedback.leastRoundTrip))
        let end = feedback.outstanding.upperBound
        if let episode, isRepeated || isReducingWindow {
            phase = .timedOut(
                Episode(
                    end: end, priorSize: episode.priorSize, priorThreshold: episode.priorThreshold,
                    firstResent: episode.firstResent))
        } else {
            phase = .timedOut(begin(upTo: end, &window, makeControl))
        }
        window.didTimeOut(inFlight: scoreboard.inFlight)
    }

    private func begin(upTo end: Int, _ window: inout CongestionWindow, _ makeControl: CongestionWindow.MakeControl)
        -> Episode
    {
        let episode = Episode(end: end, priorSize: window.size, priorThreshold: window.threshold)
        window.didLose(makeControl)
        return episode
    }

    /// How late a segment may be. A sender cannot know that Squall's links keep the order.
    private func reordering(_ leastRoundTrip: Interval) -> Interval {
        episode != nil || scoreboard.selected >= 3 ? .zero : leastRoundTrip / 4
    }

    /// Proportional rate reduction (RFC 6937) spreads the decrease over a round trip, so that sending never stops.
    private func reduce(_ window: inout CongestionWindow, arrivals: Int, isMending: Bool) {
        guard case .fast(let episode, var arrived, let sent) = phase, arrivals > 0 || sent == 0 else { return }
        arrived += arrivals
        phase = .fast(episode, arrived: arrived, sent: sent)
        let room = window.threshold - scoreboard.inFlight
        let allowance =
            room < 0
            ? (window.threshold * arrived + episode.priorSize - 1) / episode.priorSize - sent
            : min(max(arrived - sent, arrivals) + (isMending ? 1 : 0), room)
        window.size = scoreboard.inFlight + max(allowance, sent == 0 ? 1 : 0)
    }
}
