extension ScenarioDocument {
    /// Filling in parameters and shrinking leave definitions that nothing refers to, which a reader would be warned of.
    package var withoutUnusedDefinitions: ScenarioDocument {
        var copy = self
        // A link that goes may have been the only use of another.
        while let named = copy.root.linksNamed, copy.remove(from: "links", where: { !named.contains($0.lowercased()) })
        {}
        var body = copy.root
        body[["params"]] = nil
        let used = copy.root.parameters(reachedFrom: body.variables.map(String.init))
        copy.remove(from: "params") { !used.contains($0) }
        copy.missingSecrets.removeAll { !used.contains($0) }
        return copy
    }

    /// Returns whether there was any to remove.
    @discardableResult private mutating func remove(from key: String, where isUnused: (String) -> Bool) -> Bool {
        let entries = root[key]?.entries ?? []
        let kept = entries.filter { !isUnused($0.key) }
        root[[.key(key)]] = kept.isEmpty ? nil : YAMLNode(content: .mapping(kept), position: root.position)
        return kept.count < entries.count
    }
}
