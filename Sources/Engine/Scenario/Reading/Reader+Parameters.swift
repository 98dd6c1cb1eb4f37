import SquallCore

/// `params:`, which may refer to each other in any order.
extension Reader {
    func readParameters(_ node: YAMLNode?, overrides: [String: String]) {
        var waiting = namedEntries(node, "viewers: 200").filter(isUsable)
        for entry in waiting { environment.parameters[entry.key] = overrides[entry.key] }
        waiting.removeAll { overrides[$0.key] != nil }

        // Each round settles those that need only what is settled already.
        var settled = true
        while settled {
            let before = waiting.count
            waiting.removeAll { entry in
                guard let value = Reader(environment).text(entry.value) else { return false }
                environment.parameters[entry.key] = value
                return true
            }
            settled = waiting.count < before
        }
        for entry in waiting { environment.broken.insert("$" + entry.key) }
        let known = diagnostics.count
        for entry in waiting { _ = text(entry.value) }
        if let first = waiting.first, diagnostics.count == known, !hasErrors {
            report("'\(first.key)' is defined in terms of itself; give it a value", at: first.position)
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
