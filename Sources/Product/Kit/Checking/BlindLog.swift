import SquallCapture
import SquallCore

/// The connections that could not be followed. Whether one matters is known only once all servers are.
struct BlindLog {
    private struct Key: Hashable {
        let spot: BlindSpot
        /// Nil beyond the limit, when it is taken to matter.
        let hosts: Set<HostAddress>?
    }

    private static var limit: Int { 65_536 }

    private var entries: [Key: (connections: Int, firstFrame: Int)] = [:]

    mutating func add(_ spot: BlindSpot, at addresses: [SocketAddress], frame: Int) {
        var key = Key(spot: spot, hosts: Set(addresses.map(\.host)))
        if entries.count >= Self.limit, entries[key] == nil { key = Key(spot: spot, hosts: nil) }
        entries[key, default: (0, frame)].connections += 1
    }

    /// Those on the hosts of these servers, or all if there is none.
    func spots(near servers: Set<SocketAddress>) -> [(spot: BlindSpot, connections: Int, firstFrame: Int)] {
        let hosts = Set(servers.map(\.host))
        return BlindSpot.allCases.compactMap { spot in
            let near = entries.filter {
                $0.key.spot == spot && (hosts.isEmpty || $0.key.hosts?.isDisjoint(with: hosts) != true)
            }.values
            return near.map(\.firstFrame).min().map { (spot, near.reduce(0) { $0 + $1.connections }, $0) }
        }
    }
}
