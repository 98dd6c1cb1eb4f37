import SquallCore
import SquallModel

/// Reads `params` into the environment.
struct ParameterReader {
    let reader: ValueReader

    private var environment: Environment { reader.environment }

    func read(_ node: YAMLNode?, overrides: [String: String]) {
        reader.define(reader.namedEntries(node, "viewers: 200").filter(isUsable), sigil: "$") { reader, entry in
            overrides[entry.key] ?? reader.text(entry.value)
        } store: { environment, name, value in
            environment.parameters[name] = value
        }
    }

    /// Call it once the parameters are read.
    func findSecrets(in root: YAMLNode) {
        let parameters = environment.parameters
        reader.environment.secretSearch.search(root, parameters: parameters)
        for entry in root["params"]?.entries ?? [] where environment.secretSearch.parameters.contains(entry.key) {
            guard parameters[entry.key].map(Secrets.isPlaceholder) == true else { continue }
            reader.report(
                "the secret '\(entry.key)' is left out; give it with --set-env \(entry.key)=VARIABLE, or with --set",
                at: entry.position)
            reader.environment.parameters[entry.key] = nil
            reader.environment.broken.insert("$" + entry.key)
        }
    }

    private func isUsable(_ entry: YAMLNode.Entry) -> Bool {
        let name = entry.key
        if Variables.builtIn.contains(name) {
            reader.report("'$\(name)' is built in; choose another name", at: entry.position)
        } else if name.isEmpty || name[...].variableName != name {
            reader.report(
                "'\(name)' cannot name a parameter; use letters, digits and '_', and start with a letter",
                at: entry.position)
        } else if entry.value.scalar == nil {
            reader.report(
                "a parameter is a single value; to reuse a list or a mapping, give it an anchor",
                at: entry.value.position)
        } else {
            return true
        }
        reader.environment.broken.insert("$" + name)
        return false
    }
}
