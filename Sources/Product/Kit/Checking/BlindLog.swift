import SquallCapture
import SquallCore

/// The connections that could not be followed. Whether one matters is known only once all servers are.
struct BlindLog {
    private struct Key: Hashable {
        let spot: BlindSpot
        /// Nil beyond the limit, when it is taken to matter.
        let ends: Set<SocketAddress>?
    }

    private static var limit: Int { 65_536 }

    private var entries: [Key: (connections: Int, firstFrame: Int)] = [:]

    mutating func add(_ spot: BlindSpot, at addresses: [SocketAddress], frame: Int) {
        var key = Key(spot: spot, ends: Set(addresses))
        if entries.count >= Self.limit, entries[key] == nil { key = Key(spot: spot, ends: nil) }
        entries[key, default: (0, frame)].connections += 1
    }

    /// Those of these servers, or all if there is none. A server's TLS has a port of its own.
    func spots(near servers: Set<SocketAddress>) -> [(spot: BlindSpot, connections: Int, firstFrame: Int)] {
        let hosts = Set(servers.map(\.host))
        return BlindSpot.allCases.compactMap { spot in
            func matters(_ end: SocketAddress) -> Bool {
                spot == .tls ? hosts.contains(end.host) : servers.contains(end)
            }
            let near = entries.filter {
                $0.key.spot == spot && (servers.isEmpty || $0.key.ends?.contains(where: matters) != false)
            }.values
            return near.map(\.firstFrame).min().map { (spot, near.reduce(0) { $0 + $1.connections }, $0) }
        }
    }
}
