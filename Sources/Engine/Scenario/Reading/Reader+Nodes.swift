import SquallCore

/// `nodes:`, with the links, groups and regions that go with them.
extension Reader {
    static let nodeKeys: [String] = [
        "role", "count", "protocol", "link", "region", "cpu", "options", "defects", "real", "place", "move",
    ]
    static let cpuKeys: [String] = ["cores", "per_message", "per_send", "per_accept"]

    func topology(_ scenario: Mapping, protocols: [ProtocolDescription], byNode: [String: ProtocolDescription])
        -> Topology?
    {
        environment.protocols = protocols
        readLinks(scenario["links"])
        let choices = protocols.map { (name: $0.name, value: $0) }
        let common = choice(scenario["protocol"], "protocol", among: choices)
        let nodes = require("nodes", in: scenario, "{hub: {role: server}}")
        let entries = namedEntries(nodes, "hub: {role: server}")
        guard isWithin(Limit.nodeEntries, entries, "entries under 'nodes', not counting members", at: \.position) else {
            return nil
        }
        if let nodes, nodes.items.isEmpty || nodes.entries?.isEmpty == true {
            report("there are no nodes; add one, such as hub: {role: server}", at: nodes.position)
        }
        if scenario["protocol"] == nil, entries.contains(where: { $0.value["protocol"] == nil }) {
            _ = require("protocol", in: scenario, protocols[0].name)
        }

        // Every name comes first, since options may refer to nodes further down.
        let declared = entries.compactMap { entry -> Mapping? in
            let keys = declare(entry, protocols: byNode[entry.key].map { [($0.name, $0)] } ?? choices, common: common)
            if keys == nil { environment.broken.insert(entry.key) }
            return keys
        }
        let used = environment.casting.map(\.protocol.name)
        if environment.broken.isEmpty, !used.isEmpty {
            environment.protocols = protocols.filter { used.contains($0.name) }
        }
        readGroups(scenario["groups"])
        readWorld(scenario)
        guard let groups = all(Array(declared.indices), { group(declared[$0], index: $0) }) else { return nil }

        let names = zip(groups, environment.directory.entries).flatMap { group, entry in
            (0..<(group.region.isConstant ? 1 : entry.nodes.count)).compactMap {
                try? group.region.value(Bindings(index: $0))
            }
        }
        let regions = environment.broken.isEmpty ? regions(scenario["regions"], known: names.distinct) : []
        var topology = Topology(directory: environment.directory, groups: groups, regions: regions)
        topology.world = environment.world
        topology.drawCircles()
        return topology
    }

    private func declare(
        _ entry: YAMLNode.Entry, protocols: [(name: String, value: ProtocolDescription)], common: ProtocolDescription?
    ) -> Mapping? {
        guard isFreeName(entry), let keys = mapping(entry.value, "a node", keys: Self.nodeKeys) else { return nil }
        let count = count(keys["count"], in: 1...max(Limit.nodes - environment.directory.count, 1))
        guard
            let description = keys["protocol"] == nil ? common : choice(keys["protocol"], "protocol", among: protocols),
            let role = choice(
                require("role", in: keys, description.roles[0].name), "role",
                among: description.roles.map { ($0.name, $0) }),
            count != nil || keys["count"] == nil
        else { return nil }
        environment.directory.add(entry.key, count: count)
        environment.casting.append((description, role))
        return keys
    }

    private func group(_ keys: Mapping, index: Int) -> NodeGroup? {
        let (description, role) = environment.casting[index]
        let count = environment.directory.entries[index].nodes.count
        let samples = [0, count - 1].map { Bindings(index: $0) }
        let position = keys.node.position
        subject = environment.directory.entries[index].name

        let given = keys["options"] ?? YAMLNode(content: .mapping([]), position: position)
        let options = mapping(given, "the options of a \(role.name)", keys: role.options.map(\.name)).flatMap {
            options in
            late(samples, at: position) { reader in
                let defects = reader.defects(keys["defects"], of: role)
                var settings = reader.settings(options, fields: role.options, protocolName: description.name)
                settings?.defects = defects
                return settings
            }.map { refusing($0, from: given, by: role.options, samples: samples) }
        }
        let link = keys["link"].map { node in late(samples, at: position) { $0.link(node) } } ?? Deferred(.ideal)
        let region =
            keys["region"].map { node in late(samples, at: position) { $0.text(node).map(Optional.some) } }
            ?? Deferred(nil)
        let cpu = keys["cpu"].flatMap(cpu)
        let isReal = flag(keys["real"]) ?? false
        if isReal, role.stance == .roams {
            forbid("real", in: keys, because: "is for clients; no real \(role.name) can join a run")
        } else if isReal, role.stance != .dials {
            forbid("real", in: keys, because: "is for clients; to put a real \(role.name) here, run with --target")
        }
        if isReal { forbid("cpu", in: keys, because: "cannot go with 'real', whose work takes real time; remove it") }
        let movement = movement(keys, of: role, count: count, samples: samples)
        guard let options, let link, let region else { return nil }
        var group = NodeGroup(
            description, role: role, options: options, link: link, region: region, cpu: cpu, isReal: isReal)
        group.movement = movement
        return group
    }

    /// `none` is there so that a parameter can switch a defect on and off.
    private func defects(_ node: YAMLNode?, of role: Role) -> [String] {
        let choices = (role.defects.map(\.name) + ["none"]).map { ($0, $0) }
        return (node?.items ?? []).compactMap { choice($0, "defect of a \(role.name)", among: choices) }
    }

    private func cpu(_ node: YAMLNode) -> CPU? {
        guard let keys = mapping(node, "a cpu", keys: Self.cpuKeys) else {
            return nil
        }
        var cpu = CPU()
        cpu.cores = count(keys["cores"], in: 1...1024) ?? 1
        cpu.perMessage = interval(keys["per_message"]) ?? .zero
        cpu.perSend = interval(keys["per_send"]) ?? .zero
        cpu.perAccept = interval(keys["per_accept"]) ?? .zero
        return cpu
    }
}
