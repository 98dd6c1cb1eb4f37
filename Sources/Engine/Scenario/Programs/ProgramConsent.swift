import SquallCore

/// Which programs may run. A scenario is data, and may come from a stranger, so by default none may.
package struct ProgramConsent: Sendable {
    /// Whether those that a scenario names may.
    package var allowsAll: Bool
    /// Commands of the user's own, by the name of the node that each is to play.
    package var commands: [String: [String]] = [:]
    /// The absolute path that relative ones start from.
    package var currentFolder: String

    package init(allowsAll: Bool = false, currentFolder: String = "/") {
        self.allowsAll = allowsAll
        self.currentFolder = currentFolder
    }

    /// The scenario with the user's commands in it.
    func applied(to root: YAMLNode) -> YAMLNode {
        var root = root
        for (name, command) in commands.sorted(by: { $0.key < $1.key }) {
            guard let node = root["nodes"]?[name], node.entries != nil || node.isBlank else { continue }
            var changed = node.isBlank ? node.mapping([]) : node
            changed[["program"]] = node.list(command.map(node.literal))
            changed[["folder"]] = node.literal(currentFolder)
            root[["nodes", .key(name)]] = changed
        }
        return root
    }
}
