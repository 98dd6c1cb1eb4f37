import SquallCore
import SquallModel

/// The connections that could not be followed. Whether one matters is known only once all servers are.
struct UnjudgedConnections {
    typealias Tally = CaptureFacts.Tally<UnjudgedReason>

    private struct Key: Hashable {
        let spot: UnjudgedReason
        /// Nil beyond the limit, when it is taken to matter.
        let ends: Set<SocketAddress>?
    }

    private static var limit: Int { 65_536 }

    /// Those through which a server was reached. Any connection to one of them may have been to that server.
    var proxies: Set<SocketAddress> = []
    private var entries: [Key: Tally] = [:]

    mutating func add(_ spot: UnjudgedReason, at addresses: [SocketAddress], frame: Int) {
        var key = Key(spot: spot, ends: Set(addresses))
        if entries.count >= Self.limit, entries[key] == nil { key = Key(spot: spot, ends: nil) }
        entries[key, default: Tally(spot, count: 0, firstFrame: frame)].count += 1
    }

    /// Those of these servers, or all if there is none; and the rest.
    func spots(of servers: Set<SocketAddress>) -> (own: [Tally], others: [Tally]) {
        let addresses = servers.union(proxies)
        let hosts = Set(addresses.map(\.host))
        func matters(_ key: Key) -> Bool {
            guard !servers.isEmpty, let ends = key.ends else { return true }
            return ends.contains { key.spot.hasOwnPort ? hosts.contains($0.host) : addresses.contains($0) }
        }
        return (totals(where: matters), totals { !matters($0) })
    }

    private func totals(where isWanted: (Key) -> Bool) -> [Tally] {
        let tallies = Dictionary(grouping: entries.filter { isWanted($0.key) }.values, by: \.kind)
        return UnjudgedReason.allCases.compactMap { spot in
            guard let parts = tallies[spot], let first = parts.map(\.firstFrame).min() else { return nil }
            return Tally(spot, count: parts.reduce(0) { $0 + $1.count }, firstFrame: first)
        }
    }
}

extension UnjudgedReason {
    /// Whether a server would offer such connections on another port than those that were judged.
    fileprivate var hasOwnPort: Bool {
        [.tls, .tlsNoSecret, .tlsWrongSecret, .tlsUnsupported, .tlsCorrupt, .http2].contains(self)
    }
}
