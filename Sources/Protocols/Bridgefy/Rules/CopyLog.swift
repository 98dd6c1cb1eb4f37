import SquallCore

/// The last copy of each message that one phone has sent on each link. Those of one message are chained, so that
/// a first copy touches only the log's end.
struct CopyLog {
    /// The copies of one message.
    struct Chain {
        fileprivate var last: Int32 = -1
        /// At least as many as the peers that it went to, which are counted only once that is too many.
        fileprivate var recipients: Int32 = 0
    }

    private struct Copy {
        let peer: NodeID
        let previous: Int32
        var hopsLeft: Int16
    }

    /// Kept beside the list, so that asking for it does not fetch that.
    private(set) var count: Int = 0
    private var copies: [Copy] = []

    /// `linkStart` is the log's count when the link came up. Returns the hops left on the last copy over that link, and
    /// whether this one has gone to one peer too many.
    mutating func add(
        to chain: inout Chain, peer: NodeID, hopsLeft: Int, linkStart: Int, limit: Int
    ) -> (earlier: Int?, isExcess: Bool) {
        var index = Int(chain.last)
        while index >= linkStart, copies[index].peer != peer { index = Int(copies[index].previous) }
        guard index < linkStart else { return (Int(exchange(&copies[index].hopsLeft, with: Int16(hopsLeft))), false) }
        var isExcess = false
        if chain.recipients >= limit {
            let peers = peers(of: chain)
            (chain.recipients, isExcess) = (Int32(peers.count), peers.count >= limit && !peers.contains(peer))
        }
        chain.recipients += 1
        copies.append(Copy(peer: peer, previous: chain.last, hopsLeft: Int16(hopsLeft)))
        (chain.last, count) = (Int32(count), count + 1)
        return (nil, isExcess)
    }

    private func peers(of chain: Chain) -> Set<NodeID> {
        let indices = sequence(first: chain.last) { $0 < 0 ? nil : copies[Int($0)].previous }
        return Set(indices.filter { $0 >= 0 }.map { copies[Int($0)].peer })
    }
}
