import SquallCore

/// CUBIC (RFC 9438), Linux's default: the window follows a cubic curve in time, which is flat where the last loss was.
final class Cubic: CongestionControl {
    /// The time since the window began to grow again.
    private struct Epoch {
        var start: Instant
        let plateau: Double
        /// When the curve reaches the plateau: the RFC's K, in seconds.
        let timeToPlateau: Double
        /// The window that Reno would have by now.
        var renoWindow: Double
    }

    /// The RFC's C and β.
    private static var steepness: Double { 0.4 }
    private static var decrease: Double { 0.7 }
    /// The growth in each round trip that gives Reno's average window with that decrease.
    private static var renoIncrease: Double { 3 * (1 - decrease) / (1 + decrease) }

    private var windowAtLoss: Double?
    private var epoch: Epoch?
    private var hyStart: HyStart = HyStart()

    func endsSlowStart(at window: Int, _ feedback: Feedback) -> Bool { hyStart.findsPathFull(at: window, feedback) }

    func growth(of window: Int, _ feedback: Feedback) -> Double {
        let window = Double(window)
        var epoch = epoch ?? beginEpoch(from: window, at: feedback.time)
        epoch.renoWindow += Self.renoIncrease * Double(feedback.packets) / window
        self.epoch = epoch

        let time = (feedback.time - epoch.start + feedback.leastRoundTrip).seconds - epoch.timeToPlateau
        // Linux counts in whole packets, so a small window gets back to its plateau sooner than the curve does.
        let distance = (Self.steepness * time * time * time).rounded(.towardZero)
        let target = max(epoch.plateau + distance, epoch.renoWindow.rounded(.down))
        // Before any loss there is no plateau to be careful near, and Linux grows by at least a twentieth.
        return min(max((target - window) / window, windowAtLoss == nil ? 0.05 : 0), 0.5)
    }

    func threshold(afterLossAt window: Int) -> Int {
        let window = Double(window)
        // Fast convergence: a loss below the last one tells of a new flow, which is left some room.
        windowAtLoss = window < windowAtLoss ?? 0 ? (window * (1 + Self.decrease) / 2).rounded(.down) : window
        epoch = nil
        return Int(window * Self.decrease + 1e-9)
    }

    func didTimeOut() {
        windowAtLoss = nil
        epoch = nil
        hyStart = HyStart()
    }

    func didIdle(for interval: Interval, at now: Instant) {
        if let start = epoch?.start { epoch?.start = min(start + interval, now) }
    }

    private func beginEpoch(from window: Double, at now: Instant) -> Epoch {
        let plateau = max(windowAtLoss ?? 0, window)
        let time = plateau > window ? ((plateau - window) / Self.steepness).raised(to: 1 / 3) : 0
        return Epoch(start: now, plateau: plateau, timeToPlateau: time, renoWindow: window)
    }
}
