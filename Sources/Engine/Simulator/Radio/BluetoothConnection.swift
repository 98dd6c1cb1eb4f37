import SquallCore
import SquallModel

/// The timing of one Bluetooth LE connection. It is a small plain value, since in a crowd all are at work at once.
struct BluetoothConnection {
    enum Phase {
        /// The central is about to answer the advertising.
        case inviting
        case betweenEvents
        case carrying(from: LinkLayer.Side, arrives: Bool)
    }

    enum Setup {
        /// The packets that stand for it are on their way. It takes `time` if none of them is lost.
        case running(since: Instant, time: Interval, sent: Int32, arrived: Int32)
        case done(at: Instant)
    }

    var alarm: Alarm = Alarm()
    var random: RandomStream
    var layer: LinkLayer
    var phase: Phase = .inviting
    var isReachable: Bool = true
    /// Whether the central has ever had an answer.
    var isEstablished: Bool = false
    let hop: UInt8

    /// What the two radios have agreed.
    let interval: Interval
    let supervisionTimeout: Interval
    let loss: Double
    private let packetsPerEvent: Int32

    /// The present or latest connection event: its exchanges so far, its number, and how long each side has sent data.
    private(set) var exchanges: Int32 = 0
    private var event: Int = -1
    private var airtimes: (central: Interval, peripheral: Interval) = (.zero, .zero)
    /// What is left of its share of both radios' time. An exchange that has begun is finished, so it may go below zero.
    private var credit: Interval = .zero

    /// When its first connection event is.
    private let anchor: Instant
    /// When both ends last heard each other, as far as it matters: see ``isSupervised``.
    var lastHeard: Instant
    /// When either end was last given a message.
    var lastUsed: Instant
    let access: RadioPacket.Access
    private var setup: Setup

    init(sightedAt now: Instant, terms: Bluetooth, random: RandomStream, _ queues: inout LinkLayer.Queues) {
        var random = random
        layer = LinkLayer(terms)
        interval = terms.connectionInterval
        supervisionTimeout = terms.supervisionTimeout
        loss = terms.loss
        packetsPerEvent = Int32(terms.packetsPerEvent)
        access = RadioPacket.Access(
            address: Self.drawAddress(using: &random), crcSeed: UInt32(random.integer(below: 1 << 24)))
        hop = UInt8(5 + random.integer(below: 12))
        anchor = now + .microseconds(2500)
        lastHeard = now
        lastUsed = now
        setup = .running(since: now, time: terms.drawSetupTime(using: &random), sent: 0, arrived: 0)
        self.random = random
        for side in LinkLayer.Side.allCases {
            layer.add(.dataLength, to: side, &queues)
            layer.add(.mtu, to: side, &queues)
            layer.add(.subscription, to: side, &queues)
        }
    }

    /// When its machines get it, or got it.
    var readyAt: Instant { if case .done(let time) = setup { time } else { .never } }

    /// When silence ends it. A central gives up after six events if it has never had an answer.
    var deadline: Instant { lastHeard + (isEstablished ? supervisionTimeout : interval * 6) }

    var channel: Int { (event + 1) * Int(hop) % 37 }

    /// The share of the time for which it has each end transmit while it is idle, and listen too.
    var idleDuty: Double { Bluetooth.airtime(ofPayload: 0).seconds / interval.seconds }

    /// An idle link that is in range hears its empty packets, and needs no time-out.
    var isSupervised: Bool { !isReachable || layer.hasWork }

    /// The first that has not been held, from this time on.
    @inline(__always) func nextEvent(from time: Instant) -> (number: Int, time: Instant) {
        let number = max(event + 1, ((time - anchor).nanoseconds + interval.nanoseconds - 1) / interval.nanoseconds)
        return (number, anchor + interval * number)
    }

    /// Returns whether an event is due now and can be held. A radio serves one link at a time, so the busy links of the
    /// busier radio share each interval equally.
    mutating func beginEvent(at now: Instant, amongBusyLinks busyLinks: Int) -> Bool {
        let next = nextEvent(from: now)
        guard next.time == now, layer.hasWork else { return false }
        event = next.number
        exchanges = 0
        credit = min(credit, .zero) + interval / max(1, busyLinks)
        // One that sits an event out still exchanges empty packets.
        if credit <= .zero, isReachable { lastHeard = now }
        return credit > .zero && now < deadline
    }

    /// Whether another exchange follows. An event has to be over before the next is due.
    @inline(__always) func continuesEvent(at now: Instant) -> Bool {
        layer.hasWork && exchanges < packetsPerEvent && credit > .zero
            && now + layer.nextExchange <= anchor + interval * (event + 1)
    }

    /// Returns for how long each side has sent data in the event that has just ended.
    mutating func endEvent() -> (central: Interval, peripheral: Interval) { exchange(&airtimes, with: (.zero, .zero)) }

    /// A packet goes on the air, and takes `cost` of the radios' time.
    mutating func carry(from side: LinkLayer.Side, airtime: Interval, cost: Interval, arrives: Bool) {
        phase = .carrying(from: side, arrives: arrives)
        credit -= cost
        if side == .central { exchanges += 1 }
        // The first empty packet of each side is in the link's idle cost.
        let extra = airtime - (exchanges == 1 ? Bluetooth.airtime(ofPayload: 0) : .zero)
        if side == .central { airtimes.central += extra } else { airtimes.peripheral += extra }
        guard case .running(let start, let time, let sent, let arrived) = setup else { return }
        setup = .running(since: start, time: time, sent: sent + 1, arrived: arrived + (arrives ? 1 : 0))
    }

    /// A real set-up is a long series of round trips, so it slows down as the few that are simulated did.
    mutating func finishSetup() {
        guard case .running(let start, let time, let sent, let arrived) = setup else { return }
        setup = .done(at: start + time * Int(sent) / Int(arrived))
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
