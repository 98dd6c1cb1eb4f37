import SquallCore

/// `params:`
extension Reader {
    func readParameters(_ node: YAMLNode?, overrides: [String: String]) {
        define(namedEntries(node, "viewers: 200").filter(isUsable), sigil: "$") { reader, entry in
            overrides[entry.key] ?? reader.text(entry.value)
        } store: { environment, name, value in
            environment.parameters[name] = value
        }
    }

    private func isUsable(_ entry: YAMLNode.Entry) -> Bool {
        let name = entry.key
        if ["index", "n", "node", "event"].contains(name) {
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
