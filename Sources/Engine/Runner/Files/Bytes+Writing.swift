import Glibc
import SquallCore

extension Bytes {
    /// If not all could be written, `errno` says why.
    @discardableResult package func write(to descriptor: Int32) -> Bool {
        var rest = self
        while !rest.isEmpty {
            let count = rest.span.withUnsafeBytes { Glibc.write(descriptor, $0.baseAddress, $0.count) }
            guard count > 0 || errno == EINTR || errno == EAGAIN else { return false }
            // A parent may have left a shared pipe non-blocking.
            var request = pollfd(fd: descriptor, events: Int16(POLLOUT), revents: 0)
            if count < 0 { poll(&request, 1, -1) }
            rest.skip(Swift.max(count, 0))
        }
        return true
    }
}
