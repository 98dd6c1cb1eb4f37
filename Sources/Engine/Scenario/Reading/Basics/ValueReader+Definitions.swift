import SquallCore

extension ValueReader {
    /// Reads definitions that may refer to each other in any order: parameters, links and groups.
    ///
    /// `sigil` comes before the name where it is used.
    func define<Value>(
        _ entries: [YAMLNode.Entry], sigil: String = "", read: (ValueReader, YAMLNode.Entry) -> Value?,
        store: (inout Environment, String, Value) -> Void
    ) {
        guard isWithin(Limit.definitions, entries, "definitions in one place", at: \.position) else {
            return environment.broken.formUnion(entries.map { sigil + $0.key })
        }
        // Each round settles those that need only what is settled already.
        var waiting = entries
        var before = Int.max
        var rounds = 0
        while waiting.count < before, rounds < Limit.definitionChain {
            before = waiting.count
            rounds += 1
            waiting.removeAll { entry in
                let trial = ValueReader(environment, isTrial: true)
                trial.variables.expansion = variables.expansion
                defer {
                    variables.expansion = trial.variables.expansion
                    if trial.variables.dependsOnSeed { variables.dependsOnSeed = true }
                }
                guard let value = read(trial, entry), !trial.log.hasErrors else { return false }
                trial.log.diagnostics.forEach(report)
                store(&environment, entry.key, value)
                return true
            }
        }
        for entry in waiting { environment.broken.insert(sigil + entry.key) }
        for entry in waiting { _ = read(self, entry) }
        if let first = waiting.first, !log.hasErrors {
            let fault =
                waiting.count < before
                ? "by way of over \(Limit.definitionChain) later ones; move it below them"
                : "in terms of itself; give it a value"
            report("'\(first.key)' is defined \(fault)", at: first.position)
        }
    }
}
