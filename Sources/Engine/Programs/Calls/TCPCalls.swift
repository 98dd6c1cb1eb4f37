import Glibc
import SquallCore

/// Making sockets and connections. A program gets TCP over IPv4, and Unix sockets within its node, and nothing else.
struct TCPCalls: CallFamily {
    let sockets: SocketTable

    var handlers: KeyValuePairs<String, Handler> {
        [
            "socket": open, "bind": bind, "listen": listen, "connect": connect,
            "accept": { try accept($0, flags: 0) }, "accept4": { try accept($0, flags: $0.integer(3)) },
            "getsockname": { try name($0, isOfPeer: false) }, "getpeername": { try name($0, isOfPeer: true) },
        ]
    }

    /// Nil if the call's first argument is no TCP socket.
    private func socket(of call: Call) throws(CallFailure) -> GuestSocket? {
        sockets[try call.descriptor().status.identity]
    }

    private func open(_ call: Call) throws -> Reply {
        guard call.integer(0) != AF_UNIX else { return .pass }
        guard call.integer(0) == AF_INET else { throw CallFailure.error(EAFNOSUPPORT) }
        guard call.integer(1) & 15 == SOCK_STREAM.rawValue, [0, Int32(IPPROTO_TCP)].contains(call.integer(2)) else {
            sockets.node.remark("asked for a socket other than TCP, such as UDP for DNS, which Squall refuses")
            throw CallFailure.error(EPROTONOSUPPORT)
        }
        return .result(try sockets.hand(GuestSocket(), to: call, flags: call.integer(1)))
    }

    private func bind(_ call: Call) throws -> Reply {
        guard let socket = try socket(of: call) else {
            let result = try call.attempt()
            if result == 0 { try sockets.localNames.didBind(at: call[1], size: Int(call.integer(2)), for: call) }
            return .result(result)
        }
        let address = try SocketAddress(givenTo: call)
        guard socket.state == .new, socket.local.port == 0 else { throw CallFailure.error(EINVAL) }
        guard address.isLoopback || address.host == sockets.node.id.ipv4 else { throw CallFailure.error(EADDRNOTAVAIL) }
        try requireFree(address.port, for: socket)
        socket.local = SocketAddress(host: address.host, port: address.port == 0 ? sockets.freePort() : address.port)
        return .result(0)
    }

    private func requireFree(_ port: UInt16, for socket: GuestSocket) throws(CallFailure) {
        guard sockets.listener(on: port) == nil || socket.integerOption(SOL_SOCKET, SO_REUSEPORT) ?? 0 != 0 else {
            throw .error(EADDRINUSE)
        }
    }

    private func listen(_ call: Call) throws -> Reply {
        guard let socket = try socket(of: call) else { return .pass }
        guard socket.state != .listening else { return .result(0) }
        guard socket.state == .new else { throw CallFailure.error(EINVAL) }
        if socket.local.port == 0 { socket.local.port = sockets.freePort() }
        try requireFree(socket.local.port, for: socket)
        sockets.startListening(socket)
        return .result(0)
    }

    private func accept(_ call: Call, flags: Int32) throws -> Reply {
        let copy = try call.descriptor()
        guard let listener = sockets[copy.status.identity] else {
            return copy.readiness(for: POLLIN) != 0
                ? .pass : try call.wait(for: POLLIN, on: copy, isBlocking: copy.isBlocking)
        }
        guard listener.state == .listening, !copy.isShutForReading else { throw CallFailure.error(EINVAL) }
        guard let socket = listener.backlog.first else {
            return try call.wait(for: POLLIN, on: copy, isBlocking: copy.isBlocking)
        }
        let number = try sockets.hand(socket, to: call, flags: flags)
        _ = listener.backlog.removeFirst()
        // A new ring wakes even a program that waits for edges and accepts one connection at a time.
        copy.takeRing()
        if !listener.backlog.isEmpty { listener.end?.ring() }
        try socket.remote.give(to: call)
        return .result(number)
    }

    private func connect(_ call: Call) throws -> Reply {
        let copy = try call.descriptor()
        guard let socket = sockets[copy.status.identity] else {
            try sockets.localNames.requireOwn(at: call[1], size: Int(call.integer(2)), for: call)
            return .pass
        }
        switch socket.state {
        case .new:
            try dial(try SocketAddress(givenTo: call), from: socket)
            guard copy.isBlocking else { throw CallFailure.error(EINPROGRESS) }
        case .connecting:
            guard copy.isBlocking else { throw CallFailure.error(EALREADY) }
        case .open, .listening:
            guard call.cause != .made else { throw CallFailure.error(EISCONN) }
            return .result(0)
        case .closed:
            if let error = socket.takeError(clearing: copy) { throw CallFailure.error(error) }
            // As on Linux, a socket that has failed can try again.
            let fresh = GuestSocket()
            fresh.options = socket.options
            try call.replaceDescriptor(with: try sockets.hand(fresh, to: call, flags: copy.isBlocking ? 0 : O_NONBLOCK))
            return try connect(call)
        }
        return try call.wait(for: POLLOUT, on: copy, isBlocking: true)
    }

    private func dial(_ address: SocketAddress, from socket: GuestSocket) throws(CallFailure) {
        guard address.isLoopback || sockets.node.hosts.node(at: address.host) != nil else {
            sockets.node.remark("dialled \(address), which is no node of the scenario")
            throw .error(ENETUNREACH)
        }
        socket.remote = address
        socket.local.host = address.isLoopback ? SocketAddress.loopback : sockets.node.id.ipv4
        if socket.local.port == 0 { socket.local.port = sockets.freePort() }
        socket.state = .connecting
        sockets.didChange(socket)
    }

    private func name(_ call: Call, isOfPeer: Bool) throws -> Reply {
        guard let socket = try socket(of: call) else { return .pass }
        guard !isOfPeer || socket.hasPeer else { throw CallFailure.error(ENOTCONN) }
        try (isOfPeer ? socket.remote : socket.local).give(to: call)
        return .result(0)
    }
}
