import SquallCore
import SquallScenario

/// Ways to do with fewer nodes.
extension ScenarioDocument {
    private var groups: [(name: String, count: Int?)] {
        (root["nodes"]?.entries ?? []).map { ($0.key, $0.value["count"]?.scalar.flatMap { Int($0) }) }
    }

    /// The user has agreed to these very commands, so a node keeps its own or goes as a whole. And since nothing tells
    /// what a program relies on, such as its server's dialect, beside programs every node keeps its options.
    func keepsPrograms(of original: ScenarioDocument) -> Bool {
        guard original.root["nodes"]?.entries?.contains(where: { $0.value["program"] != nil }) == true else {
            return true
        }
        func words(_ document: ScenarioDocument, _ name: String) -> [String?] {
            ["program", "env", "folder", "options"].compactMap { document.root["nodes"]?[name]?[$0] }.flatMap { node in
                [node.scalar] + node.paths.map { node[$0]?.scalar }
            }
        }
        return groups.allSatisfy { words(self, $0.name) == words(original, $0.name) }
    }

    /// With the steps that only it takes.
    var groupRemovals: [Edit] {
        groups.reversed().map { name, _ in
            { document in
                document.root[["nodes", .key(name)]] = nil
                func isMeant(_ node: YAMLNode) -> Bool {
                    Self.words(of: node).contains { $0.prefix { $0 != "." } == name }
                }
                document.steps = document.steps.compactMap { step in
                    var step = step
                    if let members = step["who"]?.elements {
                        step[["who"]] = step.list(members.filter { !isMeant($0) })
                    }
                    let isLost =
                        step["who"]?.elements?.isEmpty == true
                        || step.paths.contains { Self.namesNodes($0) && step[$0].map(isMeant) == true }
                    return isLost ? nil : step
                }
            }
        }
    }

    /// The members that are named move to the front, or else wrap round.
    var memberRemovals: [Edit] {
        groups.flatMap { name, count -> [Edit] in
            guard let count, count > 1 else { return [] }
            let named = root.paths.flatMap { root[$0].map(Self.words) ?? [] }.compactMap { Self.member($0, of: name) }
                .distinct.sorted()
            return [1, 2, 3, count / 2, count - 1].filter { $0 > 0 && $0 < count }.distinct.sorted().flatMap { fewer in
                [resizing(name, to: fewer) { $0 % fewer }]
                    + (named.isEmpty ? [] : [resizing(name, to: fewer) { (named.firstIndex(of: $0) ?? 0) % fewer }])
            }
        }
    }

    /// One node in place of a draw, a range or a whole group.
    var selectorCuts: [Edit] {
        root.paths.filter { $0[0] == "timeline" && Self.namesNodes($0) }.flatMap { path -> [Edit] in
            let words = root[path].map(Self.words) ?? []
            guard
                let (name, count) = groups.first(where: { group in
                    words.contains { $0.prefix { $0 != "." } == group.name }
                }),
                words.count > 1 || Self.member(words[0], of: name) == nil && (words[0] != name || count ?? 1 > 1)
            else { return [] }
            let choices = count.map { (0..<min($0, 4)).map { "\(name).\($0)" } } ?? [name]
            return choices.map { Self.setting(path, to: root.text($0)) }
        }
    }

    private func resizing(_ name: String, to count: Int, moving: @escaping (Int) -> Int) -> Edit {
        { document in
            document.root[["nodes", .key(name), "count"]] = document.root.text(String(count))
            for path in document.root.paths {
                guard let node = document.root[path], case let words = Self.words(of: node) else { continue }
                let moved = words.map { word in
                    if let member = Self.member(word, of: name) { return "\(name).\(moving(member))" }
                    return word.hasPrefix(name + ".") && word.dropFirst(name.count).contains("-") ? name : word
                }
                if moved != words { document.root[path] = node.text(moved.joined(separator: " ")) }
            }
        }
    }

    private static func words(of node: YAMLNode) -> [String] {
        node.scalar?.split(separator: " ").map(String.init) ?? []
    }

    private static func member(_ word: String, of name: String) -> Int? {
        word.hasPrefix(name + ".") ? Int(word.dropFirst(name.count + 1)) : nil
    }

    private static func namesNodes(_ path: YAMLNode.Path) -> Bool {
        path.last == "who" || path.last == "from" || path.last == "to"
    }
}
