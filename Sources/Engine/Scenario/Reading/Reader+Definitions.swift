import SquallCore

extension Reader {
    /// Reads definitions that may refer to each other in any order: parameters, links and groups.
    ///
    /// `sigil` comes before the name where it is used.
    func define<Value>(
        _ entries: [YAMLNode.Entry], sigil: String = "", read: (Reader, YAMLNode.Entry) -> Value?,
        store: (inout Environment, String, Value) -> Void
    ) {
        // Each round settles those that need only what is settled already.
        var (waiting, before) = (entries, Int.max)
        while waiting.count < before {
            before = waiting.count
            waiting.removeAll { entry in
                let trial = Reader(environment)
                guard let value = read(trial, entry), !trial.hasErrors else { return false }
                trial.diagnostics.forEach(report)
                store(&environment, entry.key, value)
                return true
            }
        }
        for entry in waiting { environment.broken.insert(sigil + entry.key) }
        for entry in waiting { _ = read(self, entry) }
        if let first = waiting.first, !hasErrors {
            report("'\(first.key)' is defined in terms of itself; give it a value", at: first.position)
        }
    }
}
