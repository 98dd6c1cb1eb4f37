import Glibc
import SquallCore

/// An IPv4 address and a port.
struct SocketAddress: CustomStringConvertible {
    static var loopback: UInt32 { 0x7f00_0001 }

    var host: UInt32 = 0
    var port: UInt16 = 0

    var isLoopback: Bool { host == 0 || host >> 24 == 127 }

    var description: String { [24, 16, 8, 0].map { String(host >> $0 & 255) }.joined(separator: ".") + ":\(port)" }
}

extension SocketAddress {
    /// From the second and third arguments, where `bind` and `connect` have it.
    init(givenTo call: Call) throws(CallFailure) {
        guard call.integer(2) >= MemoryLayout<sockaddr_in>.size else { throw .error(EINVAL) }
        let address = try call.memory.read(sockaddr_in.self, at: call[1])
        guard address.sin_family == AF_INET else { throw .error(EAFNOSUPPORT) }
        self.init(host: address.sin_addr.s_addr.bigEndian, port: address.sin_port.bigEndian)
    }

    /// Into the second and third arguments, where `accept` and `getsockname` want it.
    func give(to call: Call) throws(CallFailure) {
        var address = sockaddr_in()
        address.sin_family = sa_family_t(AF_INET)
        address.sin_port = port.bigEndian
        address.sin_addr.s_addr = host.bigEndian
        if call[1] != 0 { try call.give(withUnsafeBytes(of: address, Array.init), at: 1) }
    }
}

extension Call {
    /// For a buffer at this index, whose size the next argument points to. That size becomes the length of the bytes.
    func give(_ bytes: [UInt8], at index: Int) throws(CallFailure) {
        let room = Int(try memory.read(UInt32.self, at: self[index + 1]))
        try memory.write(all: Array(bytes.prefix(room)), at: self[index])
        try memory.write(UInt32(bytes.count), at: self[index + 1])
    }
}
