import SquallCore

/// `params:`
extension Reader {
    static let builtInVariables: [String] = ["index", "n", "node", "event"]

    func readParameters(_ node: YAMLNode?, overrides: [String: String]) {
        define(namedEntries(node, "viewers: 200").filter(isUsable), sigil: "$") { reader, entry in
            overrides[entry.key] ?? reader.text(entry.value)
        } store: { environment, name, value in
            environment.parameters[name] = value
        }
    }

    /// Call it once the parameters are read.
    func findSecrets(in root: YAMLNode) {
        environment.secretSearch.search(root, parameters: environment.parameters)
        for entry in root["params"]?.entries ?? [] where environment.secretSearch.parameters.contains(entry.key) {
            guard environment.parameters[entry.key].map(Secrets.isPlaceholder) == true else { continue }
            report(
                "the secret '\(entry.key)' is left out; give it with --set-env \(entry.key)=VARIABLE, or with --set",
                at: entry.position)
            environment.parameters[entry.key] = nil
            environment.broken.insert("$" + entry.key)
        }
    }

    /// The value of a field, with the parameters filled in that stand for its secret keys.
    func fillingKeys(of node: YAMLNode, _ field: Field) -> YAMLNode {
        guard field.secrecy == .names else { return node }
        return node.mappingKeys { Template.value(ofKey: $0, among: environment.parameters) ?? $0 }
    }

    private func isUsable(_ entry: YAMLNode.Entry) -> Bool {
        let name = entry.key
        if Self.builtInVariables.contains(name) {
            report("'$\(name)' is built in; choose another name", at: entry.position)
        } else if name.isEmpty || name[...].variableName != name {
            report(
                "'\(name)' cannot name a parameter; use letters, digits and '_', and start with a letter",
                at: entry.position)
        } else if entry.value.scalar == nil {
            report(
                "a parameter is a single value; to reuse a list or a mapping, give it an anchor",
                at: entry.value.position)
        } else {
            return true
        }
        environment.broken.insert("$" + name)
        return false
    }
}
