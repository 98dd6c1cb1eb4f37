import SquallCore

/// Builds the tree of one file, with aliases and merge keys expanded.
struct YAMLParser {
    /// A node, with the size and height that it has once its aliases are expanded.
    private struct Measured {
        let node: YAMLNode
        var size: Int = 1
        var height: Int = 0
        /// Of its text, in bytes.
        let length: Int
    }

    /// Faults that do not stop the rest of the file from being read.
    private(set) var diagnostics: [Diagnostic] = []
    private let events: YAMLEvents
    private var anchors: [String: Measured] = [:]

    init(_ source: SourceText) { events = YAMLEvents(source.withoutStrayTabs()) }

    mutating func parse() throws(Diagnostic) -> YAMLNode {
        let first = try events.next()
        guard let root = try node(first, depth: 0)?.node else {
            return YAMLNode(content: .scalar("", isPlain: true), position: first.position)
        }
        while let extra = try node(events.next(), depth: 0)?.node {
            guard extra.isBlank else {
                throw Diagnostic(
                    .error, "a file holds one scenario; move this one to a file of its own", at: extra.position)
            }
        }
        return root
    }

    /// Nil at the end of the enclosing collection.
    private mutating func node(_ event: YAMLEvents.Event, depth: Int) throws(Diagnostic) -> Measured? {
        let result: Measured
        switch event.kind {
        case .end, .streamEnd:
            return nil
        case .scalar(let text, let isPlain):
            result = Measured(
                node: YAMLNode(content: .scalar(text, isPlain: isPlain), position: event.position),
                length: text.utf8.count)
        case .alias(let name):
            guard let anchored = anchors[name] else {
                let advice = Spelling.advice(for: name, among: anchors.keys.sorted())
                throw Diagnostic(.error, "no anchor '&\(name)' ends before this alias; \(advice)", at: event.position)
            }
            result = anchored
        case .sequenceStart, .mappingStart:
            try check(depth: depth, at: event.position)
            result = try collection(event, depth: depth)
        }
        try check(depth: depth + result.height, at: event.position)
        if let anchor = event.anchor { anchors[anchor] = result }
        return result
    }

    private func check(depth: Int, at position: SourcePosition) throws(Diagnostic) {
        guard depth > Limit.nesting else { return }
        throw Diagnostic(.error, "this is nested more than \(Limit.nesting) deep; flatten it", at: position)
    }

    private mutating func collection(_ start: YAMLEvents.Event, depth: Int) throws(Diagnostic) -> Measured {
        var children: [YAMLNode] = []
        var (size, height, length) = (1, 0, 0)
        while let child = try node(events.next(), depth: depth + 1) {
            children.append(child.node)
            size += child.size
            length += child.length
            guard length <= Limit.text.bytes else {
                throw Diagnostic(
                    .error, "this expands to more than \(Limit.text) of text; use fewer aliases, or 'size'",
                    at: start.position)
            }
            height = max(height, child.height + 1)
            guard size <= Limit.values else {
                throw Diagnostic(
                    .error,
                    "this expands to more than \(Limit.values) values; use fewer aliases, or 'count' and 'every'",
                    at: start.position)
            }
        }
        var content = YAMLNode.Content.sequence(children)
        if case .mappingStart = start.kind { content = .mapping(try entries(children)) }
        return Measured(
            node: YAMLNode(content: content, position: start.position), size: size, height: height, length: length)
    }

    private mutating func entries(_ children: [YAMLNode]) throws(Diagnostic) -> [YAMLNode.Entry] {
        var (own, merged): ([YAMLNode.Entry], [YAMLNode.Entry]) = ([], [])
        var lines: [String: Int] = [:]
        for index in stride(from: 0, to: children.count, by: 2) {
            let (key, value) = (children[index], children[index + 1])
            guard case .scalar(let name, let isPlain) = key.content else {
                throw Diagnostic(
                    .error, "a key must be a name; put quotes round text that has brackets", at: key.position)
            }
            if name == "<<" && isPlain {
                for source in value.items {
                    guard let entries = source.entries else {
                        throw Diagnostic(.error, "'<<' merges mappings, as in '<<: *defaults'", at: key.position)
                    }
                    merged += entries
                }
            } else if let first = lines.updateValue(key.position.line, forKey: name) {
                diagnostics.append(
                    Diagnostic(
                        .error, "duplicate key '\(name)', given on line \(first) too; keep one of them",
                        at: key.position))
            } else {
                own.append(YAMLNode.Entry(key: name, position: key.position, value: value))
            }
        }
        return merged.filter { lines.updateValue(0, forKey: $0.key) == nil } + own
    }
}
