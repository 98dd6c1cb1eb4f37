import SquallCore

/// The callbacks of a ``World``, by node.
///
/// Among many nodes, each pointer that a delivery follows has left the cache. So listeners are plain values, each node's
/// first lies in the table itself, and all share the names that they wait for.
struct ListenerTable {
    struct Listener {
        enum Interest {
            case events(EventType, (NodeEvent) -> Void)
            case messages(name: Bytes, channel: Bytes, (String) -> Void)
        }

        let id: BindingID
        let kind: EventKind
        let interest: Interest
    }

    /// The events of one kind on one node, or its messages of one name on one channel.
    private struct Topic: Hashable {
        let node: NodeID
        let kind: EventKind
        var names: [Bytes] = []
    }

    /// An event is tried on so many listeners of its node. Any more are found by their topics.
    private static var mostTried: Int { 8 }

    /// Those unbound since the last delivery began, which that must pass over.
    private var removed: Set<BindingID> = []
    private var byNode: [ShortList<Listener>] = []
    private var byTopic: [Topic: [Listener]] = [:]
    private var topics: [BindingID: Topic] = [:]
    private var names: [String: Bytes] = [:]

    var kinds: [EventKind] {
        byNode.joined().map(\.kind) + topics.sorted { $0.key.serial < $1.key.serial }.map(\.value.kind)
    }

    /// In the order in which they were added. They include all that wait for the event, whose first two labels are `names`.
    func candidates(for kind: EventKind, on node: NodeID, names: () -> [Bytes]) -> ShortList<Listener> {
        guard !topics.isEmpty else { return tried(on: node) }
        let wanted = [Topic(node: node, kind: kind), Topic(node: node, kind: kind, names: names())]
        let all = Array(tried(on: node)) + wanted.flatMap { byTopic[$0] ?? [] }
        return all.sorted { $0.id.serial < $1.id.serial }.reduce(into: ShortList()) { $0.append($1) }
    }

    /// Each must have a higher id than the last.
    mutating func add(_ listener: Listener, to node: NodeID) {
        while byNode.count <= node.index { byNode.append(ShortList()) }
        guard byNode[node.index].count == Self.mostTried else { return byNode[node.index].append(listener) }
        var topic = Topic(node: node, kind: listener.kind)
        if case .messages(let name, let channel, _) = listener.interest { topic.names = [channel, name] }
        byTopic[topic, default: []].append(listener)
        topics[listener.id] = topic
    }

    mutating func remove(_ id: BindingID, from node: NodeID) {
        if let topic = topics.removeValue(forKey: id) {
            let index = byTopic[topic, default: []].partitionPoint { $0.id.serial >= id.serial }
            byTopic[topic]?.remove(at: index)
            if byTopic[topic]?.isEmpty == true { byTopic[topic] = nil }
        } else if let index = tried(on: node).lastIndex(where: { $0.id == id }) {
            byNode[node.index].remove(at: index)
        }
        removed.insert(id)
    }

    mutating func beginDelivery() { if !removed.isEmpty { removed = [] } }

    func hasRemoved(_ id: BindingID) -> Bool { !removed.isEmpty && removed.contains(id) }

    /// The one copy of this name.
    mutating func shared(_ name: String) -> Bytes {
        if let known = names[name] { return known }
        let bytes = Bytes(name)
        names[name] = bytes
        return bytes
    }

    private func tried(on node: NodeID) -> ShortList<Listener> {
        node.index < byNode.count ? byNode[node.index] : ShortList()
    }
}
