import SquallCore
import SquallModel

/// A scenario that Squall writes has each secret as a parameter, whose value is left out or made up.
extension ScenarioDocument {
    /// It runs as this one does once its ``missingSecrets`` are given.
    package func withoutSecrets(_ protocols: [ProtocolDescription]) -> ScenarioDocument {
        guard !hasMadeUpSecrets, let (replaced, names) = replacingSecrets(protocols, with: { _ in Secrets.placeholder })
        else { return self }
        var copy = replaced
        copy.missingSecrets = names
        return copy
    }

    /// Equal secrets stay equal, so it mostly runs as this one does; only a run can tell. Nil if there are none.
    package func withMadeUpSecrets(_ protocols: [ProtocolDescription]) -> ScenarioDocument? {
        // Hexadecimal digits suit every kind of field.
        guard let (replaced, names) = replacingSecrets(protocols, with: { "5ec2e7" + Bytes(decimal: $0 + 1).hex.text }),
            !names.isEmpty
        else { return nil }
        var copy = replaced
        copy.hasMadeUpSecrets = true
        return copy
    }

    /// The first line of its text, if any.
    var remarkOnSecrets: String {
        if hasMadeUpSecrets { return "# The secrets in this file are made up.\n" }
        let names = missingSecrets.joined(separator: ", ")
        return names.isEmpty ? "" : "# Secrets are left out. Give them with --set or --set-env: \(names)\n"
    }

    /// `replacement` is given a number for each distinct secret. Nil if there are none.
    private func replacingSecrets(_ protocols: [ProtocolDescription], with replacement: (Int) -> String)
        -> (ScenarioDocument, names: [String])?
    {
        let written = root["params"]?.entries ?? []
        let literals = written.filter { Template.variables(in: $0.value.scalar ?? "").isEmpty }.map(\.key)
        let extraction = SecretExtraction(scenario(protocols).environment, literals: literals)
        var copy = self
        copy.root = SecretWalk.rewrite(root, protocols, visit: extraction.rewrite)
        var declared = written.map { entry in
            (name: entry.key, text: extraction.rewrite(parameter: entry.key, entry.value.scalar ?? ""))
        }
        guard !extraction.numbers.isEmpty else { return nil }
        declared += extraction.added.map { ($0, "") }
        declared.removeAll { extraction.numbers[$0.name] != nil && !extraction.used.contains($0.name) }
        let parameters = declared.map { name, text -> (String, YAMLNode?) in
            let text = extraction.numbers[name].map(replacement) ?? text
            return (name, YAMLNode(content: .scalar(text, isPlain: !text.isEmpty), position: root.position))
        }
        var entries = (copy.root.entries ?? []).filter { $0.key != "params" }
        let place = entries.firstIndex { $0.key == "nodes" } ?? entries.count
        entries.insert(contentsOf: root.mapping([("params", root.mapping(parameters))]).entries ?? [], at: place)
        copy.root.content = .mapping(entries)
        return (copy, declared.map(\.name).filter { extraction.numbers[$0] != nil })
    }
}
