import Glibc
import SquallCore

/// The options of TCP sockets. All are kept and can be read back, and those for keep-alive, lingering and time-outs work.
struct SocketOptionCalls: CallFamily {
    /// These mean the same on the stand-in.
    private static let passed: [Int32] = [SO_TYPE, SO_RCVTIMEO, SO_SNDTIMEO]

    let sockets: SocketTable

    var handlers: KeyValuePairs<String, Handler> { ["setsockopt": set, "getsockopt": get] }

    /// Nil if the kernel is to carry the call out.
    private func option(of call: Call, on copy: Descriptor) -> (socket: GuestSocket, option: GuestSocket.Option)? {
        let option = GuestSocket.Option(level: call.integer(1), name: call.integer(2))
        guard option.level != SOL_SOCKET || !Self.passed.contains(option.name) else { return nil }
        return sockets[copy.status.identity].map { ($0, option) }
    }

    private func set(_ call: Call) throws -> Reply {
        guard let (socket, option) = option(of: call, on: try call.descriptor()) else { return .pass }
        guard (0...1024).contains(call.integer(4)) else { throw CallFailure.error(EINVAL) }
        socket.options[option] = try call.memory.read(UInt8.self, count: Int(call.integer(4)), at: call[3])
        sockets.didChange(socket)
        return .result(0)
    }

    private func get(_ call: Call) throws -> Reply {
        let copy = try call.descriptor()
        guard let (socket, option) = option(of: call, on: copy) else { return .pass }
        func bytes(_ value: some BinaryInteger) -> [UInt8] { withUnsafeBytes(of: Int32(value), Array.init) }
        let value: [UInt8] =
            switch (option.level, option.name) {
            case (SOL_SOCKET, SO_ERROR): bytes(socket.takeError(clearing: copy) ?? 0)
            case (SOL_SOCKET, SO_DOMAIN): bytes(AF_INET)
            case (SOL_SOCKET, SO_PROTOCOL): bytes(IPPROTO_TCP)
            case (SOL_SOCKET, SO_ACCEPTCONN): bytes(socket.state == .listening ? 1 : 0)
            case (SOL_SOCKET, SO_SNDBUF), (SOL_SOCKET, SO_RCVBUF):
                socket.options[option] ?? bytes(StreamTable.initialBuffer)
            case (SOL_SOCKET, SO_LINGER): socket.options[option] ?? bytes(0) + bytes(0)
            case (Int32(IPPROTO_IP), IP_OPTIONS): []
            default: socket.options[option] ?? bytes(0)
            }
        try call.give(value, at: 3)
        return .result(0)
    }
}

extension GuestSocket {
    /// Nil unless the program has turned it on.
    var keepAlive: KeepAlive? {
        guard integerOption(SOL_SOCKET, SO_KEEPALIVE) ?? 0 != 0 else { return nil }
        func value(_ name: Int32, or fallback: Int) -> Int {
            min(max(integerOption(Int32(IPPROTO_TCP), name) ?? fallback, 1), Int(Int16.max))
        }
        // The defaults are Linux's.
        return KeepAlive(
            idle: .seconds(value(TCP_KEEPIDLE, or: 7200)), interval: .seconds(value(TCP_KEEPINTVL, or: 75)),
            probes: value(TCP_KEEPCNT, or: 9))
    }
}
