/// When TCP asks whether a silent peer is still there (RFC 9293, section 3.8.4).
package struct KeepAlive: Equatable, Sendable {
    /// The silence before the first probe.
    package let idle: Interval
    package let interval: Interval
    /// How many may go unanswered before the connection is given up.
    package let probes: Int

    package init(idle: Interval, interval: Interval, probes: Int) {
        self.idle = idle
        self.interval = interval
        self.probes = probes
    }
}
