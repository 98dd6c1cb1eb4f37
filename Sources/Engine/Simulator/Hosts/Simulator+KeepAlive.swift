import SquallCore

struct KeepAliveTimer {
    let stream: StreamID
    let settings: KeepAlive
    /// When the next probe is due, unless the peer is heard from first.
    var deadline: Instant
    var unanswered: Int = 0
    /// When the wheel will wake it. Any other entry for its slot is stale.
    var wakeup: Instant

    mutating func didHear(at now: Instant) {
        deadline = now + settings.idle
        unanswered = 0
    }
}

/// TCP's keep-alive, as Linux has it. It is the kernel's work, so it goes on while a process is frozen.
extension Simulator {
    @inline(never) mutating func setKeepAlive(_ settings: KeepAlive?, on stream: StreamID) {
        let (slot, deadline) = (Int32(stream.slot), now + (settings?.idle ?? .zero))
        keepAlives[slot] = settings.map {
            KeepAliveTimer(stream: stream, settings: $0, deadline: deadline, wakeup: deadline)
        }
        if settings != nil { wheel.insert(.keepAlive(slot), at: deadline) }
    }

    @inline(never) mutating func probe(_ number: Int32) {
        guard var timer = keepAlives[number], timer.wakeup == now else { return }
        let slot = Int(number)
        keepAlives[number] = nil
        guard context.streams.isOpen(timer.stream), sockets[slot].tcp.state == .open else { return }
        if timer.deadline <= now {
            if !sockets[slot].tcp.isIdle {
                // Retransmissions are asking already.
                timer.deadline = now + timer.settings.idle
            } else if timer.unanswered == timer.settings.probes {
                sockets[slot].tcp.abort(&tcp)
                tcp.signals.append(.ended(.timedOut))
                return flush(slot)
            } else {
                sockets[slot].tcp.probe(at: now, &tcp)
                flush(slot)
                timer.unanswered += 1
                timer.deadline = now + timer.settings.interval
            }
        }
        // An answer may bring the next probe forward.
        timer.wakeup = min(timer.deadline, now + timer.settings.idle)
        keepAlives[number] = timer
        wheel.insert(.keepAlive(number), at: timer.wakeup)
    }
}
