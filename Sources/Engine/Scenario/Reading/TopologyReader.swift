import SquallCore
import SquallModel
import SquallWeb

/// Reads `nodes`, with the links, networks, groups, world and regions that go with them.
struct TopologyReader {
    let reader: ValueReader
    let traces: TraceLoader
    /// The steps that a trace's messages stand for.
    private(set) var tracedSteps: [YAMLNode] = []

    private var environment: Environment { reader.environment }

    init(reader: ValueReader, traces: TraceLoader) {
        self.reader = reader
        self.traces = traces
    }

    mutating func topology(_ scenario: Mapping, protocols: [ProtocolDescription], byNode: [String: ProtocolDescription])
        -> Topology?
    {
        reader.environment.protocols = protocols
        let links = LinkReader(reader: reader)
        links.loadTraces(in: scenario, with: traces)
        links.readDefinitions(scenario["links"])
        let choices = protocols.map { (name: $0.name, value: $0) }
        let common = reader.choice(scenario["protocol"], "protocol", among: choices)
        let nodes = reader.require("nodes", in: scenario, "{hub: {role: server}}")
        let entries = reader.namedEntries(nodes, "hub: {role: server}")
        guard reader.isWithin(Limit.nodeEntries, entries, "entries under 'nodes', not counting members", at: \.position)
        else {
            return nil
        }
        if let nodes, nodes.items.isEmpty || nodes.entries?.isEmpty == true {
            reader.report("there are no nodes; add one, such as hub: {role: server}", at: nodes.position)
        }
        if scenario["protocol"] == nil,
            entries.contains(where: { $0.value["protocol"] == nil && !$0.value.isPlainProgram })
        {
            _ = reader.require("protocol", in: scenario, protocols[0].name)
        }

        // Every name comes first, since options may refer to nodes further down.
        let declared = entries.compactMap { entry -> Mapping? in
            let keys = declare(entry, protocols: byNode[entry.key].map { [($0.name, $0)] } ?? choices, common: common)
            if keys == nil { reader.environment.broken.insert(entry.key) }
            return keys
        }
        let used = environment.casting.map(\.protocol.name)
        if environment.broken.isEmpty, !used.isEmpty {
            reader.environment.protocols = protocols.filter { used.contains($0.name) }
        }
        let first = environment.casting.first { !$0.role.isPlainProgram }?.protocol ?? Program.noProtocol
        let networks = NetworkReader(reader: reader).groups(scenario["networks"], of: first)
        SelectorReader(reader: reader).readGroups(scenario["groups"])
        var worlds = WorldReader(reader: reader, traces: traces)
        reader.environment.world = worlds.world(scenario)
        tracedSteps = worlds.tracedSteps
        let nodeReaders = declared.enumerated().map { NodeReader($1, index: $0, reader: reader, traces: traces) }
        guard let groups = reader.all(nodeReaders, { $0.group() }) else { return nil }

        let names = zip(groups, environment.directory.entries).flatMap { group, entry in
            (0..<(group.region.isConstant ? 1 : entry.nodes.count)).compactMap {
                try? group.region.value(Bindings(index: $0))
            }
        }
        let regions = environment.broken.isEmpty ? links.regions(scenario["regions"], known: names.distinct) : []
        var topology = Topology(directory: environment.directory, groups: groups + networks, regions: regions)
        topology.world = environment.world
        topology.linkTraces = environment.linkTraces
        topology.formClusters()
        guard ProxyResolver(reader: reader, nodes: declared).resolve(&topology) else { return nil }
        topology.formFleets()
        return topology
    }

    private func declare(
        _ entry: YAMLNode.Entry, protocols: [(name: String, value: ProtocolDescription)], common: ProtocolDescription?
    ) -> Mapping? {
        guard SelectorReader(reader: reader).isFreeName(entry),
            let keys = reader.mapping(entry.value, "a node", keys: NodeReader.keys)
        else { return nil }
        let count = reader.count(keys["count"], in: 1...max(Limit.nodes - environment.directory.count, 1))
        guard let (description, role) = casting(keys, protocols: protocols, common: common),
            count != nil || keys["count"] == nil
        else { return nil }
        let played = keys["program"] == nil ? role : role.adding(.output)
        reader.environment.declare(entry.key, count: count, as: played, of: description)
        return keys
    }

    private func casting(
        _ keys: Mapping, protocols: [(name: String, value: ProtocolDescription)], common: ProtocolDescription?
    ) -> (ProtocolDescription, Role)? {
        guard !keys.node.isPlainProgram else {
            reader.forbid("protocol", in: keys, because: "means nothing without a 'role'; add one, or remove this")
            return (Program.noProtocol, Program.role)
        }
        guard
            let description = keys["protocol"] == nil
                ? common : reader.choice(keys["protocol"], "protocol", among: protocols)
        else { return nil }
        let role = reader.require("role", in: keys, description.roles[0].name)
        // A proxy's role is made on demand, and most nodes need none.
        let isOwn = description.roles.contains { $0.name == role?.scalar }
        let roles = isOwn ? description.roles : description.rolesWithProxy
        return reader.choice(role, "role", among: roles.map { ($0.name, $0) }).map { (description, $0) }
    }
}

extension YAMLNode {
    /// Whether this entry under `nodes` has a program and no role.
    fileprivate var isPlainProgram: Bool { self["program"] != nil && self["role"] == nil }
}
