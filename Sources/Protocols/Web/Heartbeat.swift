import SquallCore

/// Probes a peer that has gone quiet, and gives up on one that stays so.
///
/// The owner decides what counts as hearing from the peer, and that only notes the time. The owner's timer runs on, and
/// asks what to do when it fires.
package struct Heartbeat {
    package enum Advice: Equatable {
        case wait(Interval)
        /// Send a ping, and look again after this long.
        case probe(Interval)
        case giveUp
    }

    private var lastHeard: Instant
    private var probed: Instant = .never
    package let silence: Interval
    private let patience: Interval

    /// Probes after `silence`, and gives up after a further `patience`.
    package init(silence: Interval, patience: Interval, at now: Instant) {
        self.silence = silence
        self.patience = patience
        lastHeard = now
    }

    package mutating func heard(at now: Instant) { (lastHeard, probed) = (now, .never) }

    package mutating func check(at now: Instant) -> Advice {
        // An answer makes the next probe due after `silence`, which may be sooner than the patience runs out.
        if probed != .never { return now < probed + patience ? .wait(min(silence, probed + patience - now)) : .giveUp }
        guard now >= lastHeard + silence else { return .wait(lastHeard + silence - now) }
        probed = now
        return .probe(min(silence, patience))
    }
}
