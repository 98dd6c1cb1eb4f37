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

    /// How long until a scanner hears an advertiser, both at random phases. It looks only so far ahead, and with heavy
    /// loss gives the time at which to ask again.
    func discovery(loss: Double, using random: inout RandomStream) -> (delay: Interval, isHeard: Bool) {
        let phase = random.interval(below: scanInterval)
        var time = random.interval(below: advertisingInterval + Self.advertisingJitter / 2)
        for _ in 0..<256 {
            let isScanning = (time + phase).nanoseconds % scanInterval.nanoseconds < scanWindow.nanoseconds
            if isScanning, !random.chance(loss) { return (time, true) }
            time += advertisingInterval + random.interval(below: Self.advertisingJitter)
        }
        return (time, false)
    }

    /// The shares of the time for which a radio that looks for peers transmits, on three channels, and listens.
    var seekingDuty: (sending: Double, listening: Double) {
        let advertising = Self.airtime(ofPayload: LinkLayer.advertisementSize) * 3
        return (
            advertising.seconds / (advertisingInterval + Self.advertisingJitter / 2).seconds,
            scanWindow.seconds / scanInterval.seconds
        )
    }

    /// The share of the time for which an idle link has each end transmit, and listen too.
    var linkDuty: Double { Self.airtime(ofPayload: 0).seconds / connectionInterval.seconds }
}
