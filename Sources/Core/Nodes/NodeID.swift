/// A node of the run, which is also its host's address.
public struct NodeID: Hashable, Sendable {
    @usableFromInline let number: UInt32

    @inlinable package init(_ index: Int) { number = UInt32(index) }

    @inlinable package var index: Int { Int(number) }

    /// Counts up from 10.0.0.1 in the order of the scenario's nodes.
    @usableFromInline package var ipv4: UInt32 { 0x0a00_0001 &+ number }

    @usableFromInline package var address: String { Bytes(capacity: 15, writing: writeAddress).text }

    func writeAddress(to output: inout ByteWriter) {
        for place in 0..<4 {
            if place > 0 { output.write(".") }
            output.write(decimal: Int(ipv4 >> (24 - 8 * place) & 255))
        }
    }

    /// By address.
    @inlinable public static func == (a: NodeID, b: NodeID) -> Bool { a.number == b.number }
}

extension NodeID: QuickHashable {
    @inlinable package var quickHash: Int { index }
}

/// One end of a connection.
public struct Endpoint: Hashable, Sendable {
    /// Where every listening role accepts connections.
    @inlinable public static var webPort: UInt16 { 80 }
    /// Stands for 443: a connection to it bears the cost of TLS. Captures show it in plain text, which Wireshark would not
    /// expect on 443 itself.
    @inlinable public static var securePort: UInt16 { 8080 }

    /// Redis's.
    @inlinable package static var backplanePort: UInt16 { 6379 }
    /// To listen on it is to listen on every port.
    @inlinable package static var anyPort: UInt16 { 0 }

    /// The ports that a server accepts connections on, whether it is simulated or real.
    package static func serverPorts(and extra: Int?) -> [UInt16] {
        [webPort, securePort] + (extra.map { [UInt16($0)] } ?? [])
    }

    /// The node above the port, in one word so that it moves and compares as one.
    @usableFromInline package let bits: UInt64

    /// A port of a node.
    @inlinable public init(_ node: NodeID, port: UInt16 = webPort) { bits = UInt64(node.number) << 16 | UInt64(port) }

    /// Its host.
    @inlinable public var node: NodeID { NodeID(Int(UInt32(truncatingIfNeeded: bits >> 16))) }
    /// Its TCP port.
    @inlinable public var port: UInt16 { UInt16(truncatingIfNeeded: bits) }

    /// By address.
    @inlinable public static func == (a: Endpoint, b: Endpoint) -> Bool { a.bits == b.bits }
}
