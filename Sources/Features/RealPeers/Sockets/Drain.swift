import SquallCore

/// Real sockets whose simulated connection has ended, while their peers take the last bytes.
///
/// A reset discards what the kernel has not yet delivered, and so does closing a socket with unread input. The peer
/// might then lose the refusal that it was just sent.
final class Drain {
    private struct Entry {
        let socket: RealSocket
        let deadline: Instant
        var hasSentFin: Bool = false
    }

    private static var patience: Interval { .seconds(30) }

    private var entries: [Int32: Entry] = [:]
    /// Those that end with a reset, once their peers have acknowledged everything.
    private var resetting: Set<Int32> = []
    private var nextSweep: Instant = .start

    func add(_ socket: RealSocket, resets: Bool, at now: Instant) {
        entries[socket.descriptor] = Entry(socket: socket, deadline: now + Self.patience)
        if resets {
            socket.abandon()
            resetting.insert(socket.descriptor)
        }
        _ = attend(to: socket.descriptor)
    }

    /// Returns false if the socket is not here.
    func attend(to descriptor: Int32) -> Bool {
        guard let entry = entries[descriptor] else { return false }
        let (socket, resets) = (entry.socket, resetting.contains(descriptor))
        socket.flush()
        if socket.outbox.isEmpty, !resets, !entry.hasSentFin {
            socket.finishWriting()
            entries[descriptor]?.hasSentFin = true
        }
        do {
            // A peer that never stops sending is left to its deadline.
            for _ in 0..<64 { if try socket.read(upTo: 16 << 10).isEmpty { break } }
            let isDone = resets ? socket.hasDeliveredAll : socket.isFinished && socket.outbox.isEmpty
            if isDone || socket.writeFailure != nil { close(descriptor) }
        } catch {
            close(descriptor)
        }
        return true
    }

    func sweep(at now: Instant) {
        // The poller does not report acknowledgements.
        for descriptor in resetting where entries[descriptor]?.socket.hasDeliveredAll == true { close(descriptor) }
        guard now >= nextSweep else { return }
        nextSweep = now + .seconds(1)
        for (descriptor, entry) in entries where entry.deadline <= now {
            entry.socket.abandon()
            close(descriptor)
        }
    }

    func closeAll() { for descriptor in entries.keys { close(descriptor) } }

    private func close(_ descriptor: Int32) {
        entries[descriptor] = nil
        resetting.remove(descriptor)
    }
}
