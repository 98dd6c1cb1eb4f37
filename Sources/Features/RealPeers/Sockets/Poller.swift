import CEpoll
import Glibc
import SquallCore

/// Waits for real sockets. Each is reported once for each change, so its owner reads and writes until it would block.
final class Poller {
    /// A socket, and the number of whoever owns it.
    struct ReadySocket {
        let owner: Int32
        let descriptor: Int32
    }

    private let descriptor: Int32
    private var events: [epoll_event] = Array(repeating: epoll_event(), count: 1024)

    init() throws(BridgeError) {
        descriptor = epoll_create1(Int32(EPOLL_CLOEXEC))
        guard descriptor >= 0 else { throw BridgeError("cannot watch sockets: \(systemReason)") }
    }

    deinit { close(descriptor) }

    /// Closing the socket ends the watch.
    func watch(_ socket: Int32, for owner: Int32) {
        var event = epoll_event()
        event.events = EPOLLIN.rawValue | EPOLLOUT.rawValue | EPOLLRDHUP.rawValue | EPOLLET.rawValue
        event.data.u64 = UInt64(UInt32(bitPattern: owner)) << 32 | UInt64(socket)
        epoll_ctl(descriptor, EPOLL_CTL_ADD, socket, &event)
    }

    /// A signal ends the wait early, and so does being stopped and continued.
    func wait(atMost time: Interval) -> [ReadySocket] {
        let milliseconds = Int32(clamping: (max(time, .zero).nanoseconds + 999_999) / 1_000_000)
        let count = epoll_wait(descriptor, &events, Int32(events.count), milliseconds)
        guard count >= 0 else { return errno == EINTR ? wait(atMost: .zero) : [] }
        return events.prefix(Int(count)).map {
            ReadySocket(
                owner: Int32(truncatingIfNeeded: $0.data.u64 >> 32), descriptor: Int32(truncatingIfNeeded: $0.data.u64))
        }
    }
}

/// Sleeps, outside a run.
func pause(for time: Interval) { usleep(useconds_t(clamping: time.nanoseconds / 1000)) }
