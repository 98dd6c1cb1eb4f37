import SquallCore
import SquallModel

/// Times on the 1M PHY.
extension Bluetooth {
    /// Between a packet and its answer.
    static var gap: Interval { .microseconds(150) }
    /// The most by which each advertising event is put off at random.
    static var advertisingJitter: Interval { .milliseconds(10) }

    /// With the preamble, the access address, the header and the CRC.
    static func size(ofPayload count: Int) -> ByteCount { ByteCount(10 + count) }

    static func airtime(ofPayload count: Int) -> Interval { .microseconds(8 * size(ofPayload: count).bytes) }

    /// The mean time from one advertisement to the next.
    var advertisingPeriod: Interval { advertisingInterval + Self.advertisingJitter / 2 }

    func advertisement(after time: Instant, using random: inout RandomStream) -> Instant {
        time + advertisingInterval + random.interval(below: Self.advertisingJitter)
    }

    /// `phase` is the share of a scan interval that had passed when the run began.
    func isScanning(at time: Instant, phase: Double) -> Bool {
        let offset = Int(phase * Double(scanInterval.nanoseconds))
        return (time.sinceStart.nanoseconds + offset) % scanInterval.nanoseconds < scanWindow.nanoseconds
    }

    /// When this radio scans during one of the other's advertisements, from the one at `first` on. It looks only so far
    /// ahead, and may give the time of one at which to ask again.
    func sighting(of advertiser: Bluetooth, from first: Instant, phase: Double, using random: inout RandomStream)
        -> Instant
    {
        var time = first
        for _ in 0..<256 {
            if isScanning(at: time, phase: phase) { break }
            time = advertiser.advertisement(after: time, using: &random)
        }
        return time
    }

    /// A shifted log-normal, fitted to a series that ran from 0.45 to 3.5 times its mean, and cut off there.
    func drawSetupTime(using random: inout RandomStream) -> Interval {
        guard setupVaries else { return setupTime }
        let (floor, sigma) = (0.35, 0.52)
        let deviations = max(-3.3, min(3.3, random.normal()))
        let factor = floor + (1 - floor) * (sigma * deviations - sigma * sigma / 2).exponential
        return Interval(seconds: setupTime.seconds * factor)
    }

    /// The shares of the time for which a radio that looks for peers transmits, on three channels, and listens.
    var seekingDuty: (sending: Double, listening: Double) {
        let advertising = Self.airtime(ofPayload: LinkLayer.advertisementSize) * 3
        return (advertising.seconds / advertisingPeriod.seconds, scanWindow.seconds / scanInterval.seconds)
    }
}
