import Glibc
import SquallCore

/// Connections from a node to itself. They take no time, and are in no capture.
struct Loopback {
    private let sockets: SocketTable
    private var peers: [ObjectIdentifier: GuestSocket] = [:]

    init(_ sockets: SocketTable) { self.sockets = sockets }

    func carries(_ socket: GuestSocket) -> Bool { peers[ObjectIdentifier(socket)] != nil }

    mutating func connect(_ socket: GuestSocket) {
        guard let listener = sockets.listener(on: socket.remote.port) else {
            sockets.node.remark(
                "dialled \(socket.remote), where it does not listen itself; other nodes are reached by their names")
            return socket.close(error: ECONNREFUSED)
        }
        let accepted = sockets.connection(to: listener, at: socket.local.host, from: socket.local)
        peers[ObjectIdentifier(socket)] = accepted
        peers[ObjectIdentifier(accepted)] = socket
        socket.didConnect()
    }

    mutating func attend(to socket: GuestSocket) {
        guard let peer = peers[ObjectIdentifier(socket)] else { return }
        let taken = socket.flush()
        if taken == nil { socket.inbox = Bytes() }
        if taken?.isEmpty != true { sockets.didChange(peer) }
        guard socket.state != .closed else {
            peers[ObjectIdentifier(socket)] = nil
            return
        }
        while peer.inbox.count < StreamTable.initialBuffer {
            switch socket.read() {
            case .nothing: return
            case .bytes where peer.state == .closed: return end(socket, with: .finished)
            case .bytes(let bytes): peer.inbox.append(bytes)
            case .finished: peer.ending = .finished
            case .closed where taken != nil: return end(socket, with: .finished)
            case .closed, .aborted: return end(socket, with: .failed(ECONNRESET))
            }
            sockets.didChange(peer)
        }
    }

    mutating func end(_ socket: GuestSocket, with ending: GuestSocket.Ending) {
        socket.close()
        guard let peer = peers.removeValue(forKey: ObjectIdentifier(socket)) else { return }
        peer.ending = ending
        sockets.didChange(peer)
    }
}
