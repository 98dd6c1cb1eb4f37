import SquallCore
import SquallModel

/// Where a run meets the real network.
package struct Wiring: Sendable {
    /// The nodes that real clients can reach, and the nodes whose place real servers take.
    package var listeners: [(node: NodeID, address: RealAddress)] = []
    package var targets: [(node: NodeID, address: RealAddress)] = []
    /// A PEM file: the listeners' own certificate, and one to trust in targets.
    package var certificate: String?
    /// With it, listeners speak TLS.
    package var key: String?
    /// Whether every connection to a target has TLS, and not just those to the secure port.
    package var dialsSecurely: Bool = false

    package init() {}

    package var isEmpty: Bool { listeners.isEmpty && targets.isEmpty }

    /// Gives the target at this address time to be restarted. It returns as soon as that answers.
    package func awaitTarget(at address: String, within patience: Interval) {
        guard let target = targets.first(where: { $0.address.description == address }),
            let dialler = try? Dialler(target.address, tls: TLSContext(trusting: certificate))
        else { return }
        HealthCheck(dialler, isSecure: dialsSecurely).awaitAnswer(within: patience)
    }

    /// Marks the nodes that real peers play. If real clients can join and no node is there for them, adds one.
    package func markRealPeers(in topology: inout Topology) {
        topology.targets = targets.reduce(topology.targets) { $0.union(NodeSet($1.node)) }
        guard let server = listeners.first?.node else { return }
        if !topology.groups.contains(where: { $0.isReal && $0.program == nil }) { addCaller(of: server, to: &topology) }
        topology.callers = zip(topology.directory.entries, topology.groups).filter { $1.isReal }
            .reduce(topology.callers) { $0.union(NodeSet($1.0.nodes)) }
    }

    private func addCaller(of server: NodeID, to topology: inout Topology) {
        // A program with no role stands in front of some other node.
        let groups = [topology.group(of: server)] + topology.groups
        guard let description = groups.first(where: { !$0.role.isPlainProgram })?.protocol else { return }
        guard let role = description.roles.first(where: { $0.stance == .dials }) else { return }
        var options = Settings()
        for field in role.options where field.isRequired { options.values[field.name] = .nodes([server]) }
        var name = "real"
        while topology.directory.entries.contains(where: { $0.name == name }) { name += "_" }
        topology.add(NodeGroup(description, role: role, options: Deferred(options), isReal: true), named: name)
    }
}
