import SquallCore

/// One direction of an access link: a tail-drop queue, a transmitter and a lossy wire.
struct Channel {
    enum Passage: Equatable {
        case arrives(Instant)
        /// The packet is through at once, and none is ahead of it.
        case immediate
        case dropped(DropCause)
    }

    private var random: RandomStream
    private var busyUntil: Instant = .start
    private var lastArrival: Instant = Instant(Interval(nanoseconds: -1))
    private var isInBurst: Bool = false

    init(random: RandomStream) { self.random = random }

    /// `queued` is what the link holds once it has taken the packet, if the packet has to wait.
    @inline(__always)
    mutating func carry(_ size: ByteCount, as link: Link.Direction, at now: Instant, queued: inout ByteCount?)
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
        }
        if link.loss > 0, loses(on: link) { return .dropped(.loss) }

        var delay = link.latency
        if link.jitter > .zero {
            delay += Interval(nanoseconds: random.integer(below: 2 * link.jitter.nanoseconds + 1)) - link.jitter
        }
        let arrival = departure + max(delay, .zero)
        if arrival == now && lastArrival < now { return .immediate }
        // Jitter never reorders.
        lastArrival = max(lastArrival, arrival)
        return .arrives(lastArrival)
    }

    /// Bursts follow Gilbert's two-state model, with the odds of entering one set to keep the overall loss.
    private mutating func loses(on link: Link.Direction) -> Bool {
        guard let burst = link.burst, link.loss < 1 else { return random.chance(link.loss) }
        let entering = link.loss / (burst * (1 - link.loss))
        // Heavy loss needs longer bursts than asked for.
        isInBurst = isInBurst ? !random.chance(1 / (burst * max(entering, 1))) : random.chance(entering)
        return isInBurst
    }
}
