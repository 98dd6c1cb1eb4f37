import SquallCore

/// What a sender keeps from the first sign of a loss until it is repaired, and what that does to the congestion window.
final class LossRecovery {
    /// Both counts are of packets since acknowledgements showed the loss.
    private struct Reduction {
        var arrived: Int = 0
        var sent: Int = 0
    }

    /// All losses in what had been sent at its start count as one.
    private struct Episode {
        var end: Int
        let priorSize: Int
        let priorThreshold: Int
        var firstResent: Instant?
        /// Nil after a timeout, from which the window grows again at once.
        var reduction: Reduction?
    }

    var scoreboard: Scoreboard
    /// Nil while nothing counts as lost.
    private var episode: Episode?
    /// Retransmissions that the peer has not reported as duplicates.
    private var resent: Int = 0

    init(_ scoreboard: Scoreboard) { self.scoreboard = scoreboard }

    /// Whether the peer has shown a hole, or has failed to answer in time.
    var isUnderWay: Bool { episode != nil || scoreboard.selected > 0 }
    var isReducingWindow: Bool { episode?.reduction != nil }
    var isOver: Bool { !isUnderWay && !scoreboard.holdsRetransmission }

    func didSend(_ piece: TCPSender.Piece, at now: Instant) {
        episode?.reduction?.sent += 1
        guard piece.isRetransmission else { return scoreboard.add(piece.chunk, at: piece.sequence) }
        resent += 1
        if episode?.firstResent == nil { episode?.firstResent = now }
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
        self.episode = nil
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
            beginEpisode(upTo: feedback.outstanding.upperBound, &window, makeControl)
            episode?.reduction = Reduction()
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
        if episode != nil, isRepeated || isReducingWindow {
            episode?.end = end
            episode?.reduction = nil
        } else {
            beginEpisode(upTo: end, &window, makeControl)
        }
        window.didTimeOut(inFlight: scoreboard.inFlight)
    }

    private func beginEpisode(
        upTo end: Int, _ window: inout CongestionWindow, _ makeControl: CongestionWindow.MakeControl
    ) {
        episode = Episode(end: end, priorSize: window.size, priorThreshold: window.threshold)
        window.didLose(makeControl)
    }

    /// How late a segment may be. A sender cannot know that Squall's links keep the order.
    private func reordering(_ leastRoundTrip: Interval) -> Interval {
        episode != nil || scoreboard.selected >= 3 ? .zero : leastRoundTrip / 4
    }

    /// Proportional rate reduction (RFC 6937) spreads the decrease over a round trip, so that sending never stops.
    private func reduce(_ window: inout CongestionWindow, arrivals: Int, isMending: Bool) {
        episode?.reduction?.arrived += arrivals
        guard let episode, let reduction = episode.reduction, arrivals > 0 || reduction.sent == 0 else { return }
        let (arrived, sent) = (reduction.arrived, reduction.sent)
        let room = window.threshold - scoreboard.inFlight
        let allowance =
            room < 0
            ? (window.threshold * arrived + episode.priorSize - 1) / episode.priorSize - sent
            : min(max(arrived - sent, arrivals) + (isMending ? 1 : 0), room)
        window.size = scoreboard.inFlight + max(allowance, sent == 0 ? 1 : 0)
    }
}
