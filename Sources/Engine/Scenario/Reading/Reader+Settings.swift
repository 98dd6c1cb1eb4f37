import SquallCore

/// Options and arguments, read by the fields of a protocol's description.
extension Reader {
    /// `mapping` has had its keys checked.
    func settings(_ mapping: Mapping, fields: [Field], protocolName: String) -> Settings? {
        var settings = Settings()
        var isComplete = true
        for field in fields { checkRivalsAndCompanion(of: field, in: mapping) }
        for field in fields where !field.isOfRecipients {
            let value: Value?
            if let node = mapping[field.name] {
                value = self.value(fillingKeys(of: node, field), field.kind, protocolName: protocolName)
            } else if let role = field.kind.role {
                let nodes = nodes(ofRole: role, in: protocolName)
                if nodes.isEmpty && field.isRequired && environment.broken.isEmpty {
                    report(
                        "this node needs a \(role); add one to 'nodes', such as hub: {role: \(role)}",
                        at: mapping.node.position)
                }
                value = .nodes(Array(nodes))
                if case .node = field.kind { settings.markAsDefault(field) }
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

    private func checkRivalsAndCompanion(of field: Field, in mapping: Mapping) {
        guard mapping[field.name] != nil else {
            guard field.constraints.isOneOfRivals, mapping.misspelt.isEmpty,
                !field.constraints.rivals.contains(where: { mapping[$0] != nil })
            else { return }
            let choices = ([field.name] + field.constraints.rivals).map { "'\($0)'" }.joined(separator: ", ")
            return report("\(mapping.subject) needs one of \(choices); add it", at: mapping.node.position)
        }
        for rival in field.constraints.rivals {
            forbid(rival, in: mapping, because: "cannot go with '\(field.name)'; keep one of them")
        }
        if let companion = field.constraints.companion, mapping[companion] == nil {
            forbid(field.name, in: mapping, because: "does nothing without '\(companion)'; add that, or remove this")
        }
    }

    private func value(_ node: YAMLNode, _ kind: Field.Kind, protocolName: String) -> Value? {
        switch kind {
        case .text: text(node).map(Value.text)
        case .content: content(node).map(Value.text)
        case .object:
            node.entries == nil
                ? fail("expected a mapping here, such as {name: value}", at: node.position)
                : content(node).map(Value.text)
        case .list(let kind): all(node.items) { value($0, kind, protocolName: protocolName) }.map(Value.list)
        case .path: scalar(node, Self.path).map(Value.text)
        case .texts: all(node.items, text).map(Value.texts)
        case .table:
            all(namedEntries(node, "NAME: TEXT")) { entry in text(entry.value).map { [entry.key, $0] } }
                .map { .texts($0.flatMap { $0 }) }
        case .hex: scalar(node, Self.hex).map(Value.bytes)
        case .range: scalar(node, Self.range).map(Value.range)
        case .choice(let names): choice(node, "value", among: names.map { ($0, $0) }).map(Value.text)
        case .flag: flag(node).map(Value.flag)
        case .count(let least, let most): count(node, in: least...most).map(Value.count)
        case .number(let least): number(node, atLeast: least).map(Value.number)
        case .interval: interval(node, .positive).map(Value.interval)
        case .delay: interval(node).map(Value.interval)
        case .recipients: nil
        case .record(let fields):
            mapping(node, "this entry", keys: fields.map(\.name)).flatMap {
                settings($0, fields: fields, protocolName: protocolName)
            }.map(Value.record)
        case .named(let kind):
            all(namedEntries(node, "NAME: {...}")) { entry in
                value(entry.value, kind, protocolName: protocolName).map { (entry.key, $0) }
            }
            .map { .named($0.map(\.0), $0.map(\.1)) }
        case .size(let limit): size(node, limit: limit).map(Value.size)
        case .nodes(let role): peers(node, role: role, protocolName: protocolName).map(Value.nodes)
        case .weightedNodes(let role): weightedPeers(node, role: role, protocolName: protocolName)
        case .cluster: text(node).map { .cluster(NodeCluster($0)) }
        case .node:
            drawnNodes(node, purpose: "node").flatMap { nodes in
                nodes.count == 1 ? .nodes(Array(nodes)) : fail("this names several nodes; name one", at: node.position)
            }
        }
    }

    private static func path(_ text: String) throws(ParseError) -> String {
        guard text.hasPrefix("/") else {
            throw ParseError("'\(text)' is not a path; start it with '/', and leave out the host")
        }
        return text
    }

    private static func hex(_ text: String) throws(ParseError) -> Bytes {
        let characters = text.utf8.filter { !$0.isOne(of: " \t\r\n") }
        let digits = characters.compactMap(\.hexDigitValue)
        guard digits.count == characters.count, digits.count.isMultiple(of: 2) else {
            throw ParseError("'\(text)' is not bytes; write pairs of hexadecimal digits, such as 81 00")
        }
        return Bytes(stride(from: 0, to: digits.count, by: 2).map { digits[$0] << 4 | digits[$0 + 1] })
    }

    private static func range(_ text: String) throws(ParseError) -> ClosedRange<Int> {
        let bounds = text.split(separator: "-", omittingEmptySubsequences: false).map { Int($0.trimmed) }
        guard bounds.count <= 2, let low = bounds[0], let high = bounds[bounds.count - 1], low <= high else {
            throw ParseError("'\(text)' is not a number or a range; write 401 or 400-499")
        }
        return low...high
    }

    /// In the order written.
    private func peers(_ node: YAMLNode, role: String, protocolName: String) -> [NodeID]? {
        guard let peers = all(node.items, { drawnNodes($0, purpose: role) })?.flatMap({ $0 }).distinct else {
            return nil
        }
        guard !peers.isEmpty else { return fail("this names nobody; name a \(role)", at: node.position) }
        let allowed = nodes(ofRole: role, in: protocolName).union(nodes { $0.role.isScripted })
        guard let stranger = peers.first(where: { !allowed.contains($0) }) else { return peers }
        return fail(
            "'\(environment.directory.name(of: stranger))' is not a \(role); name only those", at: node.position)
    }

    /// A node that is named twice has the weight that it was given last.
    private func weightedPeers(_ node: YAMLNode, role: String, protocolName: String) -> Value? {
        guard !node.items.isEmpty else { return fail("this names nobody; name a \(role)", at: node.position) }
        let entries = all(node.items) { item -> [(NodeID, Int)]? in
            guard let (weight, rest) = scalar(item, Self.weighted) else { return nil }
            let names = usedStandIn ? item : YAMLNode(content: .scalar(rest, isPlain: true), position: item.position)
            return peers(names, role: role, protocolName: protocolName)?.map { ($0, weight) }
        }
        guard let entries = entries?.flatMap({ $0 }) else { return nil }
        let (nodes, weights) = (entries.map(\.0).distinct, Dictionary(entries) { $1 })
        return .weighted(nodes, weights: nodes.compactMap { weights[$0] })
    }

    /// In `2 of hub` and `50 % of hub`, the number is the selector's own.
    private static func weighted(_ text: String) throws(ParseError) -> (weight: Int, rest: String) {
        let (words, full) = (text.split(whereSeparator: \.isWhitespace), WeightedNodes.fullWeight)
        guard words.count > 1, Double(decimal: String(words[0])) != nil, !["of", "%", "except"].contains(words[1])
        else { return (full, text) }
        guard let weight = Int(words[0]), (0...full).contains(weight) else {
            throw ParseError("'\(words[0])' is not a weight; write a whole number from 0 to \(full)")
        }
        return (weight, words.dropFirst().joined(separator: " "))
    }

    private func nodes(ofRole role: String, in protocolName: String) -> NodeSet {
        nodes { $0.protocol.name == protocolName && $0.role.name == role }
    }

    /// The members of every group that passes the test.
    func nodes(where isIncluded: ((protocol: ProtocolDescription, role: Role)) -> Bool) -> NodeSet {
        zip(environment.directory.entries, environment.casting).filter { isIncluded($1) }
            .reduce(NodeSet()) { $0.union(NodeSet($1.0.nodes)) }
    }
}

extension Field.Kind {
    /// The role whose nodes a field of this kind means when it is left out.
    fileprivate var role: String? {
        switch self {
        case .nodes(let role), .weightedNodes(let role), .node(let role): role
        default: nil
        }
    }
}
