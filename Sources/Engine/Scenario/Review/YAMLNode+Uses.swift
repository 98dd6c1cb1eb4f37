import SquallCore

/// Which of a scenario's definitions its values refer to.
extension YAMLNode {
    /// The names after each `$`, and all that stand within `$(...)`.
    var variables: Set<Substring> {
        let own = (entries?.map(\.key) ?? [scalar ?? ""]).flatMap(Template.variables).map { $0[...] }
        return (entries?.map(\.value) ?? elements ?? []).reduce(into: Set(own)) { $0.formUnion($1.variables) }
    }

    /// These names, and those of the parameters that their values are made of.
    func parameters(reachedFrom names: [String]) -> Set<String> {
        let declared = Dictionary((self["params"]?.entries ?? []).map { ($0.key, $0.value) }) { first, _ in first }
        var reached: Set<String> = []
        var waiting = names
        while let name = waiting.popLast() {
            if reached.insert(name).inserted { waiting += Template.variables(in: declared[name]?.scalar ?? "") }
        }
        return reached
    }

    /// Whether it depends on a trigger's event, for which only a stand-in is known before the run.
    var usesEvent: Bool { variables.contains("event") }

    /// Nil if a variable chooses one, since another value of that may choose any.
    var linksNamed: Set<String>? {
        var names: Set<String> = []
        func add(_ node: YAMLNode, under key: String, except own: String? = nil) {
            node.forEachScalar(under: key) { key, text in
                let name = text.trimmed.lowercased()
                if key == "link" || key == "base", name != own { names.insert(name) }
            }
        }
        for entry in entries ?? [] where entry.key != "links" { add(entry.value, under: entry.key) }
        // One link may be defined as another. A profile that is changed is its own base, which is no use of it.
        for entry in self["links"]?.entries ?? [] { add(entry.value, under: "base", except: entry.key.lowercased()) }
        return names.allSatisfy(Template.isLiteral) ? names : nil
    }

    private func forEachScalar(under key: String = "", _ visit: (_ key: String, _ text: String) -> Void) {
        switch content {
        case .scalar(let text, _): visit(key, text)
        case .sequence(let elements): for element in elements { element.forEachScalar(under: key, visit) }
        case .mapping(let entries): for entry in entries { entry.value.forEachScalar(under: entry.key, visit) }
        }
    }
}
