import SquallCore
import SquallModel

/// Proxies, backplanes and networks that no connection would pass.
extension Review {
    mutating func reviewPaths() {
        guard groups.contains(where: { $0.plan.role.kind != .party }) else { return }
        let named = namedNodes
        // A program dials whatever it likes, and real clients may come to any node.
        let hasUnseenCallers =
            !topology.programs.isEmpty || groups.contains { $0.plan.isReal || $0.plan.role.isScripted }
        let hasClients = groups.contains { $0.plan.role.stance == .dials }
        for (group, entry) in zip(groups, topology.directory.entries) {
            let isNamed = entry.nodes.contains { named.contains(NodeID($0)) }
            switch group.plan.role.kind {
            case .proxy where !isNamed && hasClients && !hasUnseenCallers:
                warn(
                    "no node names the proxy '\(entry.name)', so clients dial the servers directly; name it in their options",
                    at: group.node.position)
            case .backplane where !isNamed && topology.programs.isEmpty:
                warn(
                    "no server names '\(entry.name)', so they share nothing; give them backplane: \(entry.name)",
                    at: group.node.position)
            case .network where !isNamed && group.verbs != nil:
                warn(
                    "no node is in the network '\(entry.name)'; give one network: \(entry.name), or remove it",
                    at: group.node.position)
            default: break
            }
            if group.plan.role.stance == .listens { reviewNAT(round: group) }
        }
    }

    /// Those that an option, a `network` or a handover names outright.
    private var namedNodes: Set<NodeID> {
        var named: Set<NodeID> = []
        for group in groups {
            let members = (0..<min(group.count, 1024)).map { Bindings(index: $0) }
            named.formUnion(group.plan.network.values(at: members).compactMap { $0 })
            // The members that are not looked at may be in any network.
            if members.count < group.count, !group.plan.network.isConstant { named.formUnion(topology.networks) }
            for options in group.plan.options.values(at: members) {
                if group.plan.role.kind == .proxy { named.formUnion(Upstreams(options).all) }
                for field in group.plan.role.options where group.node["options"]?[field.name] != nil {
                    named.formUnion(WeightedNodes.reading(options.value(named: field.name))?.nodes ?? [])
                }
            }
        }
        for (_, step) in steps {
            guard case .fault(let fault) = step.operation, case .handover(_, let network?, _) = fault.sample else {
                continue
            }
            named.formUnion(fault.isConstant ? [network] : Array(topology.networks))
        }
        return named
    }

    private mutating func reviewNAT(round server: Group) {
        guard let network = server.plan.network.sample, topology.group(of: network).nat != nil,
            groups.contains(where: { $0.plan.role.kind != .network && $0.plan.network.sample != network })
        else { return }
        warn(
            of: "network", in: server.node,
            "has a NAT, which lets no connection in; only its members can dial this \(server.plan.role.name)")
    }
}
