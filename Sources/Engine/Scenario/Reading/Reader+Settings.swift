import SquallCore

/// Options and arguments, read by the fields of a protocol's description.
extension Reader {
    /// `mapping` has had its keys checked.
    func settings(_ mapping: Mapping, fields: [Field], protocolName: String) -> Settings? {
        var settings = Settings()
        var isComplete = true
        for field in fields {
            let value: Value?
            if let node = mapping[field.name] {
                value = self.value(node, field.kind, protocolName: protocolName)
            } else if case .nodes(let role) = field.kind {
                let nodes = nodes(ofRole: role, in: protocolName)
                if nodes.isEmpty && field.isRequired && environment.broken.isEmpty {
                    report(
                        "this node needs a \(role); add one to 'nodes', such as hub: {role: \(role)}",
                        at: mapping.node.position)
                }
                value = .nodes(Array(nodes))
            } else if field.isRequired {
                _ = require(field.name, in: mapping, "...")
                value = nil
            } else {
                continue
            }
            settings.values[field.name] = value
            isComplete = isComplete && value != nil
        }
        return isComplete ? settings : nil
    }

    private func value(_ node: YAMLNode, _ kind: Field.Kind, protocolName: String) -> Value? {
        switch kind {
        case .text: text(node).map(Value.text)
        case .content: content(node).map(Value.text)
        case .choice(let names): choice(node, "value", among: names.map { ($0, $0) }).map(Value.text)
        case .flag: flag(node).map(Value.flag)
        case .count(let least): count(node, in: least...Int.max).map(Value.count)
        case .interval: interval(node, .positive).map(Value.interval)
        case .size(let limit): size(node, limit: limit).map(Value.size)
        case .nodes(let role): peers(node, role: role, protocolName: protocolName).map(Value.nodes)
        }
    }

    /// In the order written.
    private func peers(_ node: YAMLNode, role: String, protocolName: String) -> [NodeID]? {
        guard let peers = all(node.items, { drawnNodes($0, purpose: role) })?.flatMap({ $0 }).distinct else {
            return nil
        }
        guard !peers.isEmpty else { return fail("this names nobody; name a \(role)", at: node.position) }
        let allowed = nodes(ofRole: role, in: protocolName)
        guard let stranger = peers.first(where: { !allowed.contains($0) }) else { return peers }
        return fail(
            "'\(environment.directory.name(of: stranger))' is not a \(role); name only those", at: node.position)
    }

    private func nodes(ofRole role: String, in protocolName: String) -> NodeSet {
        nodes { $0.protocolName == protocolName && $0.role.name == role }
    }

    /// The members of every group that passes the test.
    func nodes(where isIncluded: ((protocolName: String, role: Role)) -> Bool) -> NodeSet {
        zip(environment.directory.entries, environment.casting).filter { isIncluded($1) }
            .reduce(NodeSet()) { $0.union(NodeSet($1.0.nodes)) }
    }
}
