import SquallCore
import SquallModel

/// Visits every scalar of a document, and says of each whether the protocols' descriptions or its name make it a secret.
///
/// It works on the document and not on what is read from it, so it also finds the secrets of a scenario with errors.
struct SecretWalk {
    enum Content: Equatable {
        /// With the name that it stands under.
        case secret(String)
        /// A key that is a token, in a mapping of this name.
        case secretKey(String)
        /// In a message's data, where a name alone is weak evidence. With the name, if it is like a secret's.
        case data(secretName: String?)
        /// A choice, a number or the like.
        case setting
        case other
    }

    private let protocols: [ProtocolDescription]
    private let visit: (_ text: String, Content) -> String

    /// `visit` gives the text to put in a scalar's place. Parameters and a sweep's axes are left to the caller.
    static func rewrite(
        _ root: YAMLNode, _ protocols: [ProtocolDescription], visit: @escaping (_ text: String, Content) -> String
    ) -> YAMLNode {
        let walk = SecretWalk(protocols: protocols, visit: visit)
        return root.mappingValues { key, value in
            switch key {
            case "params", "sweep": value
            case "nodes": value.mappingValues { walk.node($1) }
            case "timeline": walk.steps(value)
            case "expect": value.mappingItems(walk.expectation)
            case "duration", "seed", "links", "regions", "world", "groups", "chaos": walk.scalars(value, .setting)
            default: walk.scalars(value, .other)
            }
        }
    }

    private func node(_ node: YAMLNode) -> YAMLNode {
        let roles = protocols.flatMap(\.roles)
        let named = roles.filter { $0.name == node["role"]?.scalar }
        let options = (named.isEmpty ? roles : named).flatMap(\.options)
        return node.mappingValues { key, value in
            if key == "options" { return record(value, options) }
            if key == "env" { return freeForm(value) }
            if key == "program" { return command(value) }
            // An option may stand one level too high.
            guard NodeReader.keys.contains(key) else { return member(key, value, options) }
            return scalars(value, key == "real" ? .other : .setting)
        }
    }

    /// A word may be the value of the one before it, as in `--token VALUE`.
    private func command(_ words: YAMLNode) -> YAMLNode {
        var option = ""
        return words.mappingItems { word in
            let text = word.scalar ?? ""
            defer { option = text.hasPrefix("-") && !text.contains("=") ? String(text.drop { $0 == "-" }) : "" }
            return freeForm(word, under: text.hasPrefix("-") ? "" : option)
        }
    }

    /// Or a step's trigger. Only what it compares an event with may be a secret.
    private func expectation(_ node: YAMLNode) -> YAMLNode {
        guard node.entries != nil else { return scalars(node, .setting) }
        let field = node["field"]?.scalar ?? ""
        return node.mappingValues { key, value in
            if key == "sequence" { return freeForm(value, under: field) }
            let isKnown = ExpectationReader.keys.contains(key) || TimingReader.triggerKeys.contains(key)
            return isKnown && key != "where"
                ? scalars(value, .setting) : freeForm(value, under: key)
        }
    }

    private func steps(_ list: YAMLNode) -> YAMLNode {
        let actions = protocols.flatMap(\.roles).flatMap(\.actions)
        var arguments: [String: [Field]] = [:]
        return list.mappingItems { step in
            let name = step["do"]?.scalar ?? ""
            let fields =
                arguments[name] ?? actions.filter { $0.name == name || !Template.isLiteral(name) }.flatMap(\.arguments)
            arguments[name] = fields
            let settings = ["who"] + TimingReader.keys + (FaultKind(rawValue: name) == nil ? [] : LinkReader.keys)
            return record(step, fields, settings: settings)
        }
    }

    private func record(_ node: YAMLNode, _ fields: [Field], settings: [String] = []) -> YAMLNode {
        guard node.entries != nil else { return scalars(node, .other) }
        // A header may be given as a name and a value. A name that is a variable may be any.
        let header = node["value"] == nil ? nil : node["header"]?.scalar
        return node.mappingValues { key, value in
            if settings.contains(key) { return key == "when" ? expectation(value) : scalars(value, .setting) }
            if key == "value", let header, !Template.isLiteral(header) || SecretNames().includes(Bytes(header)) {
                return scalars(value, .secret(header))
            }
            return member(key, value, fields)
        }
    }

    /// Roles of several protocols may share a name, so `fields` may have several for one key.
    private func member(_ key: String, _ value: YAMLNode, _ fields: [Field]) -> YAMLNode {
        let named = fields.filter { $0.name == key }
        guard let field = named.first(where: { $0.secrecy != nil }) ?? named.first else {
            // The error about a misspelt key quotes its line.
            let secret = fields.compactMap { $0.secrecy == .value ? $0.name : nil }
            let isSecret = !secret.isEmpty && key.count > 4 && Spelling.nearest(to: key, among: secret) != nil
            return isSecret ? scalars(value, .secret(key)) : freeForm(value, under: key)
        }
        guard field.secrecy != .value else { return scalars(value, .secret(key)) }
        // A script's `keep` gives paths, under names such as `cookie`.
        let value = key == "keep" ? scalars(value, .other) : self.value(value, field.kind)
        return field.secrecy == .names ? value.mappingKeys { visit($0, .secretKey(key)) } : value
    }

    private func value(_ node: YAMLNode, _ kind: Field.Kind) -> YAMLNode {
        switch kind {
        case .record(let fields): record(node, fields)
        case .named(let kind): node.mappingValues { value($1, kind) }
        case .list(let kind): node.mappingItems { value($0, kind) }
        case .content: freeForm(node, isData: true)
        case .text, .object, .texts, .path, .table, .hex: freeForm(node)
        default: scalars(node, .setting)
        }
    }

    /// Where the keys are the author's own, as in headers and parameters of calls.
    private func freeForm(_ node: YAMLNode, under key: String = "", isData: Bool = false) -> YAMLNode {
        let isData = isData || key == "data"
        if node.entries != nil {
            // All that stands under `credentials`, say, is secret.
            let isInherited = !isData && SecretNames().includes(Bytes(key))
            return node.mappingValues { freeForm($1, under: isInherited ? key : $0, isData: isData) }
        }
        if node.elements != nil { return node.mappingItems { freeForm($0, under: key, isData: isData) } }
        // A script's `<NAME>` stands for what a peer has sent.
        let text = node.scalar ?? ""
        let isValue = !["true", "false", "null"].contains(text) && !(text.hasPrefix("<") && text.hasSuffix(">"))
        let name = isValue && SecretNames().includes(Bytes(key)) ? key : nil
        if !isData, !SecretNames().embedded(in: Bytes(text)).isEmpty {
            return scalars(node, .secret(key.isEmpty ? "text" : key))
        }
        return scalars(node, isData ? .data(secretName: name) : name.map(Content.secret) ?? .other)
    }

    private func scalars(_ node: YAMLNode, _ content: Content) -> YAMLNode {
        switch node.content {
        case .scalar(let text, let isPlain):
            YAMLNode(content: .scalar(visit(text, content), isPlain: isPlain), position: node.position)
        case .sequence: node.mappingItems { scalars($0, content) }
        case .mapping: node.mappingValues { scalars($1, content) }
        }
    }
}

extension YAMLNode {
    /// Anything but a mapping stays as it is.
    func mappingValues(_ change: (_ key: String, YAMLNode) -> YAMLNode) -> YAMLNode {
        guard let entries else { return self }
        let changed = entries.map { Entry(key: $0.key, position: $0.position, value: change($0.key, $0.value)) }
        return YAMLNode(content: .mapping(changed), position: position)
    }

    func mappingKeys(_ change: (String) -> String) -> YAMLNode {
        guard let entries else { return self }
        return YAMLNode(
            content: .mapping(entries.map { Entry(key: change($0.key), position: $0.position, value: $0.value) }),
            position: position)
    }

    /// Anything but a list is its own one item.
    fileprivate func mappingItems(_ change: (YAMLNode) -> YAMLNode) -> YAMLNode {
        elements.map { list($0.map(change)) } ?? change(self)
    }
}
