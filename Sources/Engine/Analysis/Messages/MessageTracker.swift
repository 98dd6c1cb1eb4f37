import SquallCore

/// Follows messages hop by hop, or by their ids, so that each delivery finds its own publish among equal ones.
struct MessageTracker {
    /// A publish's number in its channel. Nil for a message that nobody was seen to publish.
    private typealias Number = Int?

    /// What has been written to each flow and not yet read, by channel.
    private var inFlight: NumberMap<NumberMap<Fifo<Number>>> = NumberMap()
    /// What each server last accepted, by node and channel.
    private var accepted: NumberMap<Number> = NumberMap()
    private var numbersByID: NumberMap<Int> = NumberMap()
    /// What the next delivery is, if it is to this node.
    private var arrival: (node: NodeID, number: Int)?

    var isIdle: Bool { inFlight.isEmpty }

    /// `flow` is the one that the node sends on, whether it writes or reads.
    mutating func add(_ hop: Hop, on flow: Flow, by app: App, _ ledger: borrowing Ledger) {
        switch hop {
        case .dispatched(let ticket):
            if let (channel, number) = ledger.publish(with: ticket, of: app) { write(number, in: channel, to: flow) }
        case .taken(let channel, let isAccepted):
            let number = read(channel, from: flow.reversed)
            if isAccepted { accepted.set(number, for: Self.key(app.node, channel)) }
        case .forwarded(let channel): write(accepted[Self.key(app.node, channel)] ?? nil, in: channel, to: flow)
        case .arrived(let channel): arrival = read(channel, from: flow.reversed).map { (app.node, $0) }
        }
    }

    mutating func published(_ number: Int, withID id: Fingerprint) { numbersByID.set(number, for: id.key) }

    mutating func arrived(withID id: Fingerprint, at node: NodeID) { arrival = numbersByID[id.key].map { (node, $0) } }

    /// The publish that the node is delivering, if that is known.
    @inline(__always) mutating func takeArrival(at node: NodeID) -> Int? {
        arrival.take().flatMap { $0.node == node ? $0.number : nil }
    }

    /// What an earlier connection with these addresses lost is nothing to a new one.
    mutating func opened(_ flow: Flow) { inFlight.remove(Self.key(flow)) }

    private mutating func write(_ number: Number, in channel: Symbol, to flow: Flow) {
        inFlight.update(Self.key(flow), default: NumberMap()) {
            $0.update(channel.key, default: Fifo()) { $0.append(number) }
        }
    }

    private mutating func read(_ channel: Symbol, from flow: Flow) -> Number {
        inFlight.update(Self.key(flow)) { $0.update(channel.key) { $0.popFirst() ?? nil } ?? nil } ?? nil
    }

    private static func key(_ node: NodeID, _ channel: Symbol) -> Int { node.index << 32 | channel.key }

    private static func key(_ flow: Flow) -> Int {
        var fingerprint = Fingerprint()
        flow.add(to: &fingerprint)
        return fingerprint.key
    }
}
