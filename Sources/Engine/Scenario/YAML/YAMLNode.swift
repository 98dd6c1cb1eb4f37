import SquallCore

/// A YAML value and where it stands. Scalars stay text until a key says what type it wants.
package struct YAMLNode: Sendable {
    enum Content: Sendable {
        /// A plain scalar is one written without quotes.
        case scalar(String, isPlain: Bool)
        case sequence([YAMLNode])
        case mapping([Entry])
    }

    package struct Entry: Sendable {
        package let key: String
        let position: SourcePosition
        package var value: YAMLNode
    }

    var content: Content
    package let position: SourcePosition

    package var scalar: String? { if case .scalar(let text, _) = content { text } else { nil } }
    package var elements: [YAMLNode]? { if case .sequence(let elements) = content { elements } else { nil } }
    package var entries: [Entry]? { if case .mapping(let entries) = content { entries } else { nil } }

    /// Whether nothing at all follows the key.
    var isBlank: Bool { if case .scalar("", isPlain: true) = content { true } else { false } }

    /// A list's elements, or else this one value.
    package var items: [YAMLNode] { elements ?? (isBlank ? [] : [self]) }

    package subscript(key: String) -> YAMLNode? { entry(key)?.value }

    func entry(_ key: String) -> Entry? {
        guard case .mapping(let entries) = content else { return nil }
        return entries.indices.first { entries[$0].key == key }.map { entries[$0] }
    }

    /// As `include` merges: mappings key by key, lists joined, and otherwise the later value wins.
    func merged(over base: YAMLNode) -> YAMLNode {
        switch (base.content, content) {
        case (.sequence, .sequence), (.sequence, .scalar), (.scalar, .sequence):
            return YAMLNode(content: .sequence(base.items + items), position: position)
        case (.mapping(var entries), .mapping(let later)):
            let indices = Dictionary(zip(entries.map(\.key), entries.indices)) { first, _ in first }
            for entry in later {
                guard let index = indices[entry.key] else {
                    entries.append(entry)
                    continue
                }
                entries[index] = Entry(
                    key: entry.key, position: entry.position, value: entry.value.merged(over: entries[index].value))
            }
            return YAMLNode(content: .mapping(entries), position: position)
        default:
            return isBlank ? base : self
        }
    }
}
