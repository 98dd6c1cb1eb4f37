import Glibc
import SquallCore

/// A real port, through which clients reach one simulated node.
final class Listener {
    /// With the port that the kernel chose, if it was asked to.
    let address: RealAddress
    let descriptor: Int32
    let node: NodeID
    let tls: TLSContext?

    init(on wanted: RealAddress, for node: NodeID, tls: TLSContext?) throws(BridgeError) {
        let place = try wanted.resolve()[0]
        let descriptor = place.makeSocket()
        setOption(SO_REUSEADDR, to: 1 as Int32, on: descriptor)
        // Accepted sockets inherit this. The kernel would hold megabytes for a client that never reads, and so hide
        // it from the server.
        setOption(SO_SNDBUF, to: 64 << 10 as Int32, on: descriptor)
        var bound = sockaddr_in6()
        var length = socklen_t(MemoryLayout<sockaddr_in6>.size)
        guard descriptor >= 0, place.withPointer({ bind(descriptor, $0, $1) }) == 0, listen(descriptor, .max) == 0,
            withUnsafeMutableBytes(
                of: &bound, { getsockname(descriptor, $0.baseAddress?.assumingMemoryBound(to: sockaddr.self), &length) }
            ) == 0
        else {
            defer { close(descriptor) }
            throw BridgeError("cannot listen on \(wanted): \(systemReason)")
        }
        var address = wanted
        // Both families keep the port in the same place.
        address.port = UInt16(bigEndian: bound.sin6_port)
        (self.address, self.descriptor, self.node, self.tls) = (address, descriptor, node, tls)
    }

    deinit { close(descriptor) }

    /// Nil when nobody waits. It throws when the process has no descriptor left, and the client then goes on waiting.
    func accept() throws(BridgeError) -> RealSocket? {
        while true {
            let accepted = Glibc.accept(descriptor, nil, nil)
            guard accepted >= 0 else {
                if errno == ECONNABORTED || errno == EINTR { continue }
                guard errno == EAGAIN else { throw BridgeError("cannot accept on \(address): \(systemReason)") }
                return nil
            }
            _ = fcntl(accepted, F_SETFL, O_NONBLOCK)
            _ = fcntl(accepted, F_SETFD, FD_CLOEXEC)
            if let socket = try? RealSocket(accepted, tls: tls) { return socket }
        }
    }

    /// The usual soft limit of 1,024 open files is there for programs that use `select`.
    static func allowManySockets() {
        var limit = rlimit()
        guard getrlimit(__rlimit_resource_t(RLIMIT_NOFILE.rawValue), &limit) == 0 else { return }
        limit.rlim_cur = limit.rlim_max
        setrlimit(__rlimit_resource_t(RLIMIT_NOFILE.rawValue), &limit)
    }
}
