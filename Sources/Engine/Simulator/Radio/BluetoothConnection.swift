import SquallCore
import SquallModel

/// The timing of one Bluetooth LE connection.
final class BluetoothConnection {
    enum Phase {
        /// The central is about to answer the advertising.
        case inviting
        case betweenEvents
        case carrying(LinkLayer.Packet, arrives: Bool)
    }

    let access: RadioPacket.Access
    let hop: Int
    /// When its first connection event is.
    let anchor: Instant
    /// Its machines get it at this time, or once its set-up has come through if that is later.
    let readyAt: Instant
    var isSetUp: Bool = false

    var layer: LinkLayer = LinkLayer()
    var phase: Phase = .inviting
    var alarm: Alarm = Alarm()
    var random: RandomStream
    var isReachable: Bool = true
    /// When both ends last heard each other, as far as it matters: see ``isSupervised``.
    var lastHeard: Instant

    /// The present or latest connection event: its number, its exchanges so far, and how long each side has sent data.
    var event: Int = -1
    var exchanges: Int = 0
    var airtimes: (central: Interval, peripheral: Interval) = (.zero, .zero)
    /// What is left of its share of both radios' time. An exchange that has begun is finished, so it may go below zero.
    var credit: Interval = .zero

    init(sightedAt now: Instant, _ options: Bluetooth, random: RandomStream) {
        var random = random
        access = RadioPacket.Access(
            address: Self.drawAddress(using: &random), crcSeed: UInt32(random.integer(below: 1 << 24)))
        hop = 5 + random.integer(below: 12)
        (anchor, readyAt, lastHeard) = (now + .microseconds(2500), now + options.setupTime, now)
        self.random = random
        for side in [LinkLayer.Side.central, .peripheral] { layer.add(LinkLayer.setup(of: side, options), to: side) }
    }

    var channel: Int { (event + 1) * hop % 37 }

    /// An idle link that is in range hears its empty packets, and needs no time-out.
    var isSupervised: Bool { !isReachable || layer.hasWork }

    /// The first that has not been held, from this time on.
    func nextEvent(from time: Instant, every interval: Interval) -> (number: Int, time: Instant) {
        let number = max(event + 1, ((time - anchor).nanoseconds + interval.nanoseconds - 1) / interval.nanoseconds)
        return (number, anchor + interval * number)
    }

    /// Whether another exchange follows. An event has to be over before the next is due.
    func continuesEvent(at now: Instant, _ options: Bluetooth) -> Bool {
        layer.hasWork && exchanges < options.packetsPerEvent && credit > .zero
            && now + layer.nextExchange <= anchor + options.connectionInterval * (event + 1)
    }

    /// With no run of over six equal bits, and at most 24 transitions.
    private static func drawAddress(using random: inout RandomStream) -> UInt32 {
        while true {
            let address = UInt32(truncatingIfNeeded: random.next())
            let transitions = (address ^ address >> 1) & 0x7fff_ffff
            let hasLongRun = (0...25).contains { transitions >> $0 & 0x3f == 0 }
            let isAdvertising = (address ^ RadioPacket.Access.advertising.address).nonzeroBitCount <= 1
            if !hasLongRun, transitions.nonzeroBitCount <= 24, !isAdvertising { return address }
        }
    }
}
