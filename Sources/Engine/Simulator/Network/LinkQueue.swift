import SquallCore
import SquallModel

/// One direction of a link: a tail-drop queue, a transmitter and a lossy wire.
struct LinkQueue {
    enum Passage: Equatable {
        case arrives(Instant)
        /// The packet is through at once, and none is ahead of it.
        case immediate
        case dropped(DropCause)
    }

    /// A packet's place in the line: its slot, when its last bit leaves, and when it is through.
    struct Place {
        var slot: Int32 = -1
        var departure: Instant = .start
        var arrival: Instant = Instant(Interval(nanoseconds: -1))
    }

    private(set) var last: Place = Place()
    private var random: RandomStream
    private var busyUntil: Instant = .start
    /// On a link that follows a trace: the bytes that are taken of the chances at `busyUntil`.
    private var taken: Int32 = 0
    private var isInBurst: Bool = false

    /// Whether its link neither delays nor loses, as a server's mostly does.
    var isIdeal: Bool = false

    init(random: RandomStream) { self.random = random }

    /// True if a packet is sure to be through at once, and need not be carried.
    func isClear(at now: Instant) -> Bool { isIdeal && last.arrival < now }

    /// `queued` is what the link holds once it has taken the packet, if the packet has to wait.
    @inline(__always)
    mutating func carry(
        _ size: ByteCount, as link: Link.Direction, _ traces: borrowing Table<LinkTrace>, at now: Instant,
        queued: inout ByteCount?
    )
        -> Passage
    {
        var departure = now
        if let bandwidth = link.bandwidth {
            if busyUntil > now {
                let held = bandwidth.bytes(sentIn: busyUntil - now).bytes + size.bytes
                guard held <= link.queue?.bytes ?? .max else { return .dropped(.linkQueue) }
                queued = ByteCount(held)
            }
            busyUntil = max(busyUntil, now) + bandwidth.time(toSend: size)
            departure = busyUntil
        } else if let trace = link.trace {
            guard let held = follow(traces[Int(trace)], with: size, limit: link.queue, at: now) else {
                return .dropped(.linkQueue)
            }
            if held.bytes > 0 { queued = held }
            departure = busyUntil
        }
        if link.loss > 0, loses(link.loss, inBurstsOf: link.burst) { return .dropped(.loss) }

        var delay = link.latency
        if link.jitter > .zero {
            delay += Interval(nanoseconds: random.integer(below: 2 * link.jitter.nanoseconds + 1)) - link.jitter
        }
        let arrival = departure + max(delay, .zero)
        // Jitter never reorders.
        return arrival == now && last.arrival < now ? .immediate : .arrives(max(last.arrival, arrival))
    }

    /// Gives the packet the trace's next chances. As in Mahimahi, packets share a chance, and one that nothing waits for
    /// is lost. Returns what the link holds if the packet has to wait for others, or nil if that would be over the limit.
    @inline(never) private mutating func follow(
        _ trace: LinkTrace, with size: ByteCount, limit: ByteCount?, at now: Instant
    )
        -> ByteCount?
    {
        // Places in the trace count bytes from its start.
        func place(at time: Instant) -> Int { trace.firstChance(from: time) * LinkTrace.bytesPerChance }
        let head = place(at: now)
        let start = busyUntil < now ? head : place(at: busyUntil) + Int(taken)
        // The trace counts IP packets, which have no Ethernet header.
        let end = start + size.bytes - 14
        let held = busyUntil > now ? end - head : 0
        guard held <= limit?.bytes ?? .max else { return nil }
        busyUntil = trace.time(ofChance: (end - 1) / LinkTrace.bytesPerChance)
        taken = Int32(clamping: end - place(at: busyUntil))
        return ByteCount(held)
    }

    /// It is another link from now on, on which nothing waits.
    mutating func clear() {
        let isIdeal = isIdeal
        self = LinkQueue(random: random)
        self.isIdeal = isIdeal
    }

    /// Puts the packet just carried at the end of the line, and returns the place ahead of it.
    @inline(__always) mutating func line(up slot: Int32, arriving arrival: Instant) -> Place {
        defer { last = Place(slot: slot, departure: busyUntil, arrival: arrival) }
        return last
    }

    /// Has what is still to leave go at a new rate, and returns the new places of those packets.
    mutating func changeRate(from old: BitRate?, to new: BitRate?, at now: Instant, _ transits: inout Slab<Transit>)
        -> [Place]
    {
        guard let old, old != new, busyUntil > now else { return [] }
        func rescaled(_ time: Instant) -> Instant { now + (new?.time(toSend: old.bytes(sentIn: time - now)) ?? .zero) }
        var waiting: [Place] = []
        while last.departure > now {
            waiting.append(last)
            last = transits[last.slot].ahead
        }
        busyUntil = rescaled(busyUntil)
        return waiting.reversed().map { place in
            // The wheel still points at the old slot, so that stays behind as a marker.
            var transit = transits[place.slot]
            transits[place.slot].isSuperseded = true
            transit.ahead = last
            let departure = rescaled(place.departure)
            last = Place(
                slot: transits.insert(transit), departure: departure,
                arrival: max(last.arrival, departure + (place.arrival - place.departure)))
            return last
        }
    }

    /// Bursts follow Gilbert's two-state model, with the odds of entering one set to keep the overall loss.
    @inline(never) private mutating func loses(_ loss: Double, inBurstsOf burst: Double?) -> Bool {
        guard let burst, loss < 1 else { return random.chance(loss) }
        let entering = loss / (burst * (1 - loss))
        // Heavy loss needs longer bursts than asked for.
        isInBurst = isInBurst ? !random.chance(1 / (burst * max(entering, 1))) : random.chance(entering)
        return isInBurst
    }
}
