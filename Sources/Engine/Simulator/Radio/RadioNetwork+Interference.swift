import SquallCore
import SquallModel

/// Whether a packet survives the air.
///
/// Advertising and idle links have no packets of their own to collide with. Each neighbour of the receiver overlaps a
/// packet as often as its load implies, and the neighbours that do are drawn by thinning a Poisson process. So a packet
/// costs as much as it has possible collisions, however many radios are in range, and nothing is kept up to date.
extension RadioNetwork {
    /// A packet on its way.
    struct Reception {
        let sender: NodeID
        let receiver: NodeID
        let time: Instant
        let airtime: Interval
    }

    private static var dataChannels: Double { 37 }

    /// On an advertising channel. Each advertising event has one packet on the channel that the receiver listens to.
    func losesAdvertising(_ packet: Reception, using random: inout RandomStream) -> Bool {
        let window = (packet.airtime + Bluetooth.airtime(ofPayload: LinkLayer.advertisementSize)).seconds
        let bound = window / medium.shortestAdvertisingPeriod.seconds
        return loses(packet, overlapsAtMost: bound, using: &random) { node, _, draw in
            radios[node.index].isSeeking
                && draw < window / adapters[node.index].settings.advertisingPeriod.seconds / bound
        }
    }

    /// On a data channel. Only the packet that opens an event can fall into another link's event. The others follow one
    /// that found the channel free, and so meet only events that begin meanwhile.
    func losesData(_ packet: Reception, opensEvent: Bool, using random: inout RandomStream) -> Bool {
        let empty = Bluetooth.airtime(ofPayload: 0)
        let window = packet.airtime + empty
        // The ends of one link send back to back, so together they hit little more often than either alone.
        let sharedWindow = (window + (opensEvent ? min(window, empty + Bluetooth.gap) : .zero)) / 2
        let most = Double(medium.mostLinks) * window.seconds / medium.shortestConnectionInterval.seconds
        let bound = (most + (opensEvent ? 1 : 0)) / Self.dataChannels
        return loses(packet, overlapsAtMost: bound, using: &random) { node, reach, draw in
            // The longer window settles most draws, and needs no look at where the node's peers are.
            draw < overlaps(of: node, with: packet, opensEvent: opensEvent) { _ in window } / bound
                && draw < overlaps(of: node, with: packet, opensEvent: opensEvent) {
                    interferes($0, with: packet, within: reach) ? sharedWindow : window
                } / bound
        }
    }

    /// The mean number of the node's data packets that overlap this one. `window` is that of its idle link to a peer.
    private func overlaps(
        of node: NodeID, with packet: Reception, opensEvent: Bool, window: (_ peer: NodeID) -> Interval
    ) -> Double {
        var overlaps = 0.0
        for index in radios[node.index].links.indices {
            let link = radios[node.index].links[index]
            // A radio takes its own links in turn.
            guard link.peer != packet.sender, link.peer != packet.receiver else { continue }
            overlaps += link.events(in: window(link.peer) + (opensEvent ? link.excess(at: packet.time) : .zero))
        }
        return overlaps / Self.dataChannels
    }

    /// `collides` says whether the mean number of a node's packets that overlap this one, as a share of the bound, is
    /// above the draw. It is given the reach of interference.
    private func loses(
        _ packet: Reception, overlapsAtMost bound: Double, using random: inout RandomStream,
        collides: (NodeID, _ reach: Double, _ draw: Double) -> Bool
    ) -> Bool {
        let share = mobility.shareOfRange(between: packet.sender, packet.receiver, at: packet.time)
        if let share, medium.fades(at: share, using: &random) { return true }
        guard medium.hasCollisions else { return false }
        let count = Double(mobility.neighbours.count(of: packet.receiver))
        let reach = medium.reachOfInterference(withSenderAt: share ?? 1)
        var position = 0.0
        while true {
            // The step is at least its draw, which often ends the search without a logarithm.
            guard case let draw = random.fraction(), position + draw / bound < count else { return false }
            position -= (1 - draw).logarithm / bound
            guard position < count else { return false }
            let node = mobility.neighbours[packet.receiver, Int(position)]
            radios.prefetch(node.index)
            if node != packet.sender, interferes(node, with: packet, within: reach),
                collides(node, reach, random.fraction())
            {
                return true
            }
        }
    }

    /// A trace of contacts has no signal strengths, so there every neighbour does.
    @inline(__always) private func interferes(_ node: NodeID, with packet: Reception, within reach: Double) -> Bool {
        mobility.shareOfRange(between: node, packet.receiver, at: packet.time).map { $0 <= reach }
            ?? mobility.neighbours.contain(packet.receiver, node)
    }
}
