import SquallCore

/// The timeout of RFC 6298 with Linux's bounds: at least 200 ms above the smoothed round trip, at most 120 s.
struct RetransmissionTimeout {
    static var maximum: Interval { .seconds(120) }

    /// Nil until a round trip is measured.
    private var smoothed: Interval?
    private var variation: Interval = .zero
    private(set) var current: Interval = .seconds(1)

    mutating func measured(_ sample: Interval) {
        if let old = smoothed {
            variation = (variation * 3 + max(old - sample, sample - old)) / 4
            smoothed = (old * 7 + sample) / 8
        } else {
            variation = sample / 2
            smoothed = sample
        }
        restore()
    }

    mutating func backOff() { current = min(current * 2, Self.maximum) }

    /// Ends the back-off.
    mutating func restore() {
        current = smoothed.map { min($0 + max(variation * 4, .milliseconds(200)), Self.maximum) } ?? .seconds(1)
    }
}
