import Glibc
import SquallCore

/// Something on the real side of the bridge could not be set up. The text names the cause.
package struct BridgeError: Error, CustomStringConvertible {
    package let description: String

    init(_ description: String) { self.description = description }
}

/// A host and port of the real network.
package struct RealAddress: Sendable, CustomStringConvertible {
    /// A name, or an address without brackets.
    package let host: String
    package var port: UInt16

    /// Reads `HOST:PORT` or `[IPV6]:PORT`, or just `PORT` if there is a host to fall back on.
    package init?(_ text: String, defaultHost: String? = nil) {
        let colon = text.lastIndex(of: ":")
        let (given, digits) =
            colon.map { (text[..<$0], text[$0...].dropFirst()) } ?? (defaultHost?[...] ?? "", text[...])
        let isBracketed = given.hasPrefix("[") && given.hasSuffix("]")
        host = String(isBracketed ? given.dropFirst().dropLast() : given)
        guard digits.allSatisfy(\.isNumber), let port = UInt16(digits), !host.isEmpty,
            isBracketed || !host.contains(":"),
            host.allSatisfy({ $0.isASCII && ($0.isLetter || $0.isNumber || ".-_:%".contains($0)) })
        else { return nil }
        self.port = port
    }

    package var description: String { host.contains(":") ? "[\(host)]:\(port)" : "\(host):\(port)" }

    /// IPv4 comes first, since a server on `localhost` most often listens there.
    func resolve() throws(BridgeError) -> [SocketAddress] {
        var hints = addrinfo()
        hints.ai_socktype = Int32(SOCK_STREAM.rawValue)
        var list: UnsafeMutablePointer<addrinfo>?
        let status = getaddrinfo(host, String(port), &hints, &list)
        guard status == 0, let list else {
            throw BridgeError("cannot resolve '\(host)': \(String(cString: gai_strerror(status)))")
        }
        defer { freeaddrinfo(list) }
        let all = sequence(first: list.pointee) { $0.ai_next?.pointee }.map { entry in
            SocketAddress(
                family: entry.ai_family,
                bytes: Array(UnsafeRawBufferPointer(start: entry.ai_addr, count: Int(entry.ai_addrlen))))
        }
        return all.filter { $0.family == AF_INET } + all.filter { $0.family != AF_INET }
    }
}

/// An address as the kernel takes it.
struct SocketAddress {
    let family: Int32
    let bytes: [UInt8]

    /// A socket that never blocks and that a child process does not inherit, or -1.
    func makeSocket() -> Int32 {
        socket(family, Int32(SOCK_STREAM.rawValue | SOCK_NONBLOCK.rawValue | SOCK_CLOEXEC.rawValue), 0)
    }

    func withPointer(_ call: (UnsafePointer<sockaddr>?, socklen_t) -> Int32) -> Int32 {
        bytes.withUnsafeBytes { call($0.baseAddress?.assumingMemoryBound(to: sockaddr.self), socklen_t($0.count)) }
    }
}

/// Why the last call to the C library failed.
var systemReason: String { String(cString: strerror(errno)) }

func setOption<Value: BitwiseCopyable>(_ name: Int32, level: Int32 = SOL_SOCKET, to value: Value, on descriptor: Int32)
{
    _ = withUnsafeBytes(of: value) { setsockopt(descriptor, level, name, $0.baseAddress, socklen_t($0.count)) }
}
