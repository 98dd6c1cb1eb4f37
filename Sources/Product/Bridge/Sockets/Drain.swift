import SquallCore

/// Real sockets whose simulated connection has ended in good order, while their peers take the last bytes.
///
/// Closing one with unread input would reset it, and the peer might lose the refusal that it was just sent.
final class Drain {
    private static var patience: Interval { .seconds(30) }

    private var sockets: [Int32: (socket: RealSocket, deadline: Instant, isFlushed: Bool)] = [:]
    private var nextSweep: Instant = .start

    func add(_ socket: RealSocket, at now: Instant) {
        sockets[socket.descriptor] = (socket, now + Self.patience, false)
        _ = attend(to: socket.descriptor)
    }

    /// Returns false if the socket is not here.
    func attend(to descriptor: Int32) -> Bool {
        guard let (socket, _, wasFlushed) = sockets[descriptor] else { return false }
        do {
            try socket.flush()
            if socket.outbox.isEmpty && !wasFlushed {
                socket.finishWriting()
                sockets[descriptor]?.isFlushed = true
            }
            // A peer that never stops sending is left to its deadline.
            for _ in 0..<64 where try socket.read(upTo: 16 << 10).isEmpty { break }
            if socket.isFinished && socket.outbox.isEmpty { sockets[descriptor] = nil }
        } catch {
            sockets[descriptor] = nil
        }
        return true
    }

    func sweep(at now: Instant) {
        guard now >= nextSweep else { return }
        nextSweep = now + .seconds(1)
        for (descriptor, entry) in sockets where entry.deadline <= now {
            entry.socket.abandon()
            sockets[descriptor] = nil
        }
    }
}
