import CTracing
import Glibc
import SquallCore

/// An open file of Squall's own, which closes with this object.
final class Descriptor {
    let number: Int32

    /// Nil for the result of a call that failed.
    init?(_ number: Int32) {
        guard number >= 0 else { return nil }
        self.number = number
    }

    deinit { close(number) }

    static func pipe() -> (reading: Descriptor, writing: Descriptor)? {
        var ends: [Int32] = [-1, -1]
        squall_make_pipe(&ends)
        guard let reading = Descriptor(ends[0]), let writing = Descriptor(ends[1]) else { return nil }
        return (reading, writing)
    }

    var status: stat {
        var status = stat()
        fstat(number, &status)
        return status
    }

    /// This is shared with every copy of it, in any process.
    var isBlocking: Bool {
        get { fcntl(number, F_GETFL) & O_NONBLOCK == 0 }
        set { _ = fcntl(number, F_SETFL, fcntl(number, F_GETFL) & ~O_NONBLOCK | (newValue ? 0 : O_NONBLOCK)) }
    }

    var unreadCount: Int { Int(squall_unread_bytes(number)) }

    /// Those of these `poll` events that hold now, with any error or hang-up.
    func readiness(for events: Int32) -> Int32 {
        var entries = [pollfd(fd: number, events: Int16(events), revents: 0)]
        entries.poll()
        return Int32(entries[0].revents)
    }

    /// Empty at the end of the file, and nil if it failed, when `errno` says why.
    func read(upTo limit: Int) -> Bytes? {
        withUnsafeTemporaryAllocation(of: UInt8.self, capacity: limit) { buffer in
            let count = Glibc.read(number, buffer.baseAddress, limit)
            return count < 0 ? nil : Bytes(copying: UnsafeBufferPointer(rebasing: buffer[..<count]).span)
        }
    }

    /// Returns how many bytes it took.
    @discardableResult func write(_ bytes: Bytes) -> Int {
        max(bytes.span.withUnsafeBytes { Glibc.write(number, $0.baseAddress, $0.count) }, 0)
    }

    /// For a socket. Returns how many bytes it took at once, or nil if it failed, when `errno` says why.
    @discardableResult func send(_ bytes: Bytes) -> Int? {
        let flags = Int32(MSG_NOSIGNAL | MSG_DONTWAIT)
        let count = bytes.span.withUnsafeBytes { Glibc.send(number, $0.baseAddress, $0.count, flags) }
        return count < 0 ? nil : count
    }

    func option<Value: BitwiseCopyable>(_ name: Int32, or fallback: Value) -> Value {
        var value = fallback
        var size = socklen_t(MemoryLayout<Value>.size)
        _ = withUnsafeMutableBytes(of: &value) { getsockopt(number, SOL_SOCKET, name, $0.baseAddress, &size) }
        return value
    }
}

extension [pollfd] {
    /// Does not wait. Even so a signal can interrupt it, which must not be taken for an answer.
    mutating func poll() {
        let count = nfds_t(count)
        while Glibc.poll(&self, count, 0) < 0, errno == EINTR {}
    }
}

/// What tells one file from all others for as long as it exists.
struct FileIdentity: Hashable {
    let device: dev_t
    let inode: ino_t
}

extension stat {
    var identity: FileIdentity { FileIdentity(device: st_dev, inode: st_ino) }
    var kind: mode_t { st_mode & S_IFMT }
}
