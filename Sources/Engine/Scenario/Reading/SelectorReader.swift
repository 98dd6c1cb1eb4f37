import SquallCore
import SquallModel

/// Reads `who`, `groups`, and everything else that names nodes.
struct SelectorReader {
    let reader: ValueReader

    private var environment: Environment { reader.environment }

    func selector(_ node: YAMLNode?) -> Selector? {
        guard let node else { return nil }
        guard let elements = node.elements else {
            return reader.scalar(node) { text throws(ParseError) in
                guard !reader.variables.usedStandIn else {
                    // The event's text may ask for a draw.
                    reader.variables.dependsOnSeed = true
                    return .nodes(environment.directory.everyone)
                }
                let selector = try parse(text.split(whereSeparator: \.isSpace)[...])
                guard !selector.candidates.isEmpty else {
                    throw ParseError("'\(text)' selects nobody; leave some nodes in")
                }
                return selector
            }
        }
        guard !elements.isEmpty else {
            return reader.fail("this list selects nobody; name some nodes", at: node.position)
        }
        return reader.all(elements, selector).map(Selector.union)
    }

    /// A selection that is drawn once, before the run.
    func drawnNodes(_ node: YAMLNode?, purpose: String) -> NodeSet? {
        guard let node, let selector = selector(node) else { return nil }
        var random = environment.random.named(purpose).named(reader.words(node))
        let nodes = draw(selector, using: &random)
        return nodes.isEmpty
            ? reader.fail("with this seed, this selects nobody; leave more nodes in", at: node.position) : nodes
    }

    private func draw(_ selector: Selector, using random: inout RandomStream) -> NodeSet {
        if selector.isRandom { reader.variables.dependsOnSeed = true }
        return selector.draw(using: &random)
    }

    func readGroups(_ node: YAMLNode?) {
        reader.define(reader.namedEntries(node, "dead: 30% of phone")) { reader, entry in
            let selectors = SelectorReader(reader: reader)
            return selectors.isFreeName(entry) ? selectors.drawnNodes(entry.value, purpose: "group " + entry.key) : nil
        } store: { environment, name, nodes in
            environment.groups[name] = (environment.groups.count, nodes)
        }
    }

    /// Nodes and groups share one set of names, which selectors must be able to spell.
    func isFreeName(_ entry: YAMLNode.Entry) -> Bool {
        let name = entry.key
        if name.isEmpty || !name.allSatisfy({ $0.isAlphanumeric || $0 == "_" || $0 == "-" })
            || ["of", "except"].contains(name)
        {
            reader.report(
                "'\(name)' cannot name nodes; use letters, digits, '_' and '-', and neither 'of' nor 'except'",
                at: entry.position)
        } else if environment.entryIndices[name] != nil || environment.groups[name] != nil {
            reader.report("'\(name)' already names nodes; choose another name", at: entry.position)
        } else {
            return true
        }
        return false
    }

    private var knownNames: [String] {
        environment.directory.entries.map(\.name)
            + environment.groups.sorted { $0.value.rank < $1.value.rank }.map(\.key)
    }

    /// `3 of a except b` draws from what is left of `a`.
    private func parse(_ words: ArraySlice<Substring>) throws(ParseError) -> Selector {
        guard words.count <= 64 else { throw ParseError("this selector is too long; name its parts under 'groups'") }
        if let first = words.first, words.dropFirst().first == "of" {
            let pool = try parse(words.dropFirst(2))
            return .sample(try amount(String(first), of: pool), of: pool)
        }
        if let split = words.lastIndex(of: "except") {
            return .except(try parse(words[..<split]), try parse(words[(split + 1)...]))
        }
        if words.count > 2, words[words.startIndex + 1] == "%" {
            return try parse([words[words.startIndex] + "%"] + words.dropFirst(2))
        }
        guard let word = words.first, words.count == 1 else {
            throw ParseError("expected nodes here, such as viewer, viewer.0-9, 10% of viewer, a except b, or [a, b]")
        }
        return .nodes(try named(word))
    }

    private func amount(_ text: String, of pool: Selector) throws(ParseError) -> Selector.Amount {
        // How many a draw leaves does not depend much on the draw.
        var random = environment.random
        let available = draw(pool, using: &random).count
        let amount: Selector.Amount
        if let count = Int(text) {
            amount = .count(count)
        } else {
            amount = .share(try Dimension.fraction(text))
        }
        guard amount.of(available) > 0 else {
            throw ParseError("\(text) of \(available) nodes selects nobody; ask for more")
        }
        guard amount.of(available) <= available else {
            throw ParseError("there are only \(available) to draw \(text) from; ask for fewer")
        }
        return amount
    }

    private func named(_ word: Substring) throws(ParseError) -> NodeSet {
        let name = String(word.prefix { $0 != "." })
        guard let entry = environment.entryIndices[name].map({ environment.directory.entries[$0] }) else {
            guard let group = environment.groups[name] else {
                guard !environment.broken.contains(name) else { throw ParseError.alreadyReported }
                throw ParseError(
                    "unknown node '\(name)'; \(Spelling.advice(for: name, among: reader.log.isTrial ? [] : knownNames))"
                )
            }
            guard word == name else {
                throw ParseError("the group '\(name)' has no numbered members; write 1 of \(name)")
            }
            return group.nodes
        }
        guard word != name else { return NodeSet(entry.nodes) }

        let bounds = word.dropFirst(name.count + 1).split(separator: "-", omittingEmptySubsequences: false).map {
            Int($0)
        }
        guard bounds.count <= 2, let low = bounds[0], let high = bounds[bounds.count - 1], low <= high,
            high < entry.nodes.count
        else {
            let members = entry.nodes.count == 1 ? "only \(name).0" : "\(name).0 to \(name).\(entry.nodes.count - 1)"
            throw ParseError("unknown node '\(word)'; there is \(members)")
        }
        return NodeSet(entry.nodes.lowerBound + low..<entry.nodes.lowerBound + high + 1)
    }
}
