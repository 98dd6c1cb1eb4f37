import CEpoll
import Glibc
import SquallCore

/// The TCP sockets of one node, and what has happened to them since the network last looked.
final class SocketTable {
    let node: ProgramNode
    var localNames: LocalNames = LocalNames()
    /// A closed one stays, since nothing tells when the program lets go of it.
    private var byIdentity: [FileIdentity: GuestSocket] = [:]
    private var byEnd: [Int32: GuestSocket] = [:]
    /// Several can share a port with SO_REUSEPORT, and then the first takes every connection.
    private var listeners: [UInt16: [GuestSocket]] = [:]
    private var changed: [GuestSocket] = []
    private var lastPort: UInt16 = 32_767
    private let poller: Descriptor

    init?(_ node: ProgramNode) {
        guard let poller = Descriptor(epoll_create1(Int32(EPOLL_CLOEXEC))) else { return nil }
        self.node = node
        self.poller = poller
    }

    subscript(identity: FileIdentity) -> GuestSocket? { byIdentity[identity] }

    /// Gives the calling thread a descriptor for the socket, and returns its number.
    func hand(_ socket: GuestSocket, to call: Call, flags: Int32) throws(CallFailure) -> Int {
        let standIn = try StandIn(for: call, flags: flags)
        let copy = try call.thread.process.borrow(Int32(standIn.number))
        socket.attach(standIn.end, to: copy, isConnected: socket.state == .open)
        byIdentity[standIn.identity] = socket
        byEnd[standIn.end.number] = socket
        var event = epoll_event()
        event.events = EPOLLIN.rawValue | EPOLLOUT.rawValue | EPOLLET.rawValue
        event.data.fd = standIn.end.number
        epoll_ctl(poller.number, EPOLL_CTL_ADD, standIn.end.number, &event)
        return standIn.number
    }

    func freePort() -> UInt16 {
        lastPort = lastPort == 60_999 ? 32_768 : lastPort + 1
        return lastPort
    }

    // MARK: Listeners

    func listener(on port: UInt16) -> GuestSocket? { listeners[port]?.first { $0.end?.isAbandoned == false } }

    func startListening(_ socket: GuestSocket) {
        socket.state = .listening
        listeners[socket.local.port, default: []].append(socket)
        didChange(socket)
    }

    /// Returns the connections that it had not accepted.
    func stopListening(_ socket: GuestSocket) -> [GuestSocket] {
        listeners[socket.local.port]?.removeAll { $0 === socket }
        socket.close()
        return Array(sequence(state: socket) { $0.backlog.popFirst() })
    }

    /// A new connection, which the listener can then accept.
    func connection(to listener: GuestSocket, at host: UInt32, from remote: SocketAddress) -> GuestSocket {
        let socket = GuestSocket()
        socket.state = .open
        socket.local = SocketAddress(host: host, port: listener.local.port)
        socket.remote = remote
        socket.options = listener.options
        if listener.backlog.isEmpty { listener.end?.ring() }
        listener.backlog.append(socket)
        return socket
    }

    // MARK: Changes

    func didChange(_ socket: GuestSocket) { if changed.last !== socket { changed.append(socket) } }

    /// The sockets that may have something to do, in the order in which that came about.
    func takeChanged() -> [GuestSocket] {
        withUnsafeTemporaryAllocation(of: epoll_event.self, capacity: 64) { events in
            var count: Int
            repeat {
                count = Int(epoll_wait(poller.number, events.baseAddress, Int32(events.count), 0))
                for event in events.prefix(max(count, 0)) { if let socket = byEnd[event.data.fd] { didChange(socket) } }
            } while count == events.count || count < 0 && errno == EINTR
        }
        defer { changed = [] }
        return changed
    }
}
