import SquallCore
import SquallModel

/// Reads `networks`, and the `network` of a node or of a handover.
struct NetworkReader {
    static let keys: [String] = ["link", "nat"]
    static let natKeys: [String] = ["idle_timeout", "on_expiry"]

    let reader: ValueReader

    private var environment: Environment { reader.environment }

    /// Gives each network a node, after all others, and returns their groups. They count as being of this protocol.
    func groups(_ node: YAMLNode?, of description: ProtocolDescription) -> [NodeGroup] {
        let entries = reader.namedEntries(node, "office: {link: wifi}")
        guard reader.isWithin(Limit.nodeEntries, entries, "networks", at: \.position) else { return [] }
        return entries.compactMap { entry in
            guard SelectorReader(reader: reader).isFreeName(entry),
                let keys = reader.mapping(entry.value, "a network", keys: Self.keys)
            else {
                reader.environment.broken.insert(entry.key)
                return nil
            }
            let link = keys["link"].flatMap(LinkReader(reader: reader).link) ?? .ideal
            var group = NodeGroup(description, role: SharedNetwork.role, link: Deferred(link))
            group.nat = keys["nat"].flatMap(nat)
            reader.environment.networks.append((entry.key, NodeID(environment.directory.count), keys["nat"] != nil))
            reader.environment.declare(entry.key, count: nil, as: SharedNetwork.role, of: description)
            return group
        }
    }

    /// The node that stands for the network of this name.
    func network(_ node: YAMLNode?) -> NodeID? {
        guard let node, !environment.broken.contains(node.scalar ?? "") else { return nil }
        guard !environment.networks.isEmpty else {
            return reader.fail(
                "unknown network '\(reader.words(node))'; add it under 'networks', which has none", at: node.position)
        }
        return reader.scalar(node) { text throws(ParseError) in
            if let index = environment.entryIndices[text], environment.casting[index].role.kind == .network {
                return NodeID(environment.directory.entries[index].nodes.lowerBound)
            }
            return try ValueReader.choose(text, "network", among: environment.networks.map { ($0.name, $0.node) })
        }
    }

    private func nat(_ node: YAMLNode) -> NAT? {
        guard let keys = reader.mapping(node, "a NAT", keys: Self.natKeys) else { return nil }
        let timeout = reader.interval(reader.require("idle_timeout", in: keys, "5m"), .positive)
        let expiry = reader.choice(keys["on_expiry"], "value", among: NAT.Expiry.allCases.map { ($0.rawValue, $0) })
        return timeout.map { NAT(idleTimeout: $0, expiry: expiry ?? .drop) }
    }
}
