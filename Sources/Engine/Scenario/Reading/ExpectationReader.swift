import SquallCore
import SquallModel

/// Reads `expect`.
struct ExpectationReader {
    private static let scopeKeys: [String] = ["who", "at", "between"]
    private static let eventKeys: [String] = ["event", "where", "count", "share", "field", "sequence"]
    static let keys: [String] = ["check", "violates"] + scopeKeys + eventKeys

    let reader: ValueReader

    private var environment: Environment { reader.environment }

    func expectations(_ node: YAMLNode?) -> [Expectation] { reader.list(node).compactMap(expectation) }

    private func expectation(_ item: YAMLNode) -> Expectation? {
        if item.scalar != nil {
            return check(item).map {
                Expectation(
                    position: item.position, claim: .check($0), who: nil, period: .wholeRun, text: reader.words(item))
            }
        }
        if let key = item.entries?.first?.key, environment.metrics.contains(where: { key.hasPrefix($0.name) }) {
            return reader.fail(
                "a check is one line, such as missed == 0, or a mapping, such as {check: missed == 0}",
                at: item.position)
        }
        guard let keys = reader.mapping(item, "an expectation", keys: Self.keys) else { return nil }
        let period = period(keys)
        var who = SelectorReader(reader: reader).drawnNodes(keys["who"], purpose: "expectation")
        guard who != nil || keys["who"] == nil else { return nil }

        let claim: Expectation.Claim?
        var text: String
        if keys["check"] != nil || keys.misspelt.contains("check") {
            for key in Self.eventKeys + ["violates"] {
                reader.forbid(key, in: keys, because: "cannot go with 'check'; make it an expectation of its own")
            }
            let check = keys["check"].flatMap(check)
            if let check, let who, let position = keys.position(of: "who") {
                refuseNetworks(among: who, for: check.metric, at: position)
                warnIfForeign(check.metric, to: who, at: position)
            }
            claim = check.map(Expectation.Claim.check)
            text = reader.words(keys["check"]) + (keys["who"].map { " for " + reader.words($0) } ?? "")
        } else if keys["violates"] != nil || keys.misspelt.contains("violates") {
            for key in Self.eventKeys {
                reader.forbid(key, in: keys, because: "cannot go with 'violates'; make it an expectation of its own")
            }
            let hasPrograms = environment.casts.contains { $0.role.events.contains { $0.kind == .output } }
            let ofPrograms = hasPrograms ? ProgramRule.allCases.map(\.rule) : []
            let rules = (environment.casts.flatMap(\.protocol.rules) + ofPrograms).map { ($0.id, $0.id) }
            claim = reader.choice(keys["violates"], "rule", among: rules).map { .violation(rule: $0) }
            text = (keys["who"].map(reader.words) ?? "some node") + " breaks " + reader.words(keys["violates"])
        } else {
            guard
                let pattern = PatternReader(reader: reader).pattern(keys, seenBy: who ?? environment.directory.everyone)
            else { return nil }
            who = who ?? nodes(emitting: pattern.type.kind)
            claim = eventClaim(keys, pattern)
            text = eventWords(keys)
        }
        guard let claim, let period else { return nil }
        switch period {
        case .wholeRun: break
        case .at(let time): text += " at \(time)"
        case .between(let window): text += " between \(window.lowerBound) and \(window.upperBound)"
        }
        return Expectation(position: item.position, claim: claim, who: who, period: period, text: text)
    }

    private func period(_ keys: Mapping) -> Expectation.Period? {
        guard let between = keys["between"] else {
            return keys["at"] == nil ? .wholeRun : reader.instantInRun(keys["at"]).map { .at($0) }
        }
        reader.forbid("at", in: keys, because: "cannot go with 'between'; keep one of them")
        return reader.window(between).map { .between($0) }
    }

    // MARK: Checks

    private func check(_ node: YAMLNode) -> Check? {
        let metrics = environment.metrics.map { (name: $0.name, value: $0) }
        return reader.scalar(node) { line throws(ParseError) in
            let name = line.prefix { !"=!<>".contains($0) }
            guard let (comparison, operand) = Comparison.leading(line[name.endIndex...]), !operand.isEmpty else {
                throw ParseError("a check is METRIC OP VALUE, such as missed == 0, where OP is ==, !=, <, <=, > or >=")
            }
            guard !operand.contains(where: "=<>".contains) else {
                throw ParseError("a check makes one comparison; give each its own line")
            }
            let metric = try ValueReader.choose(name.trimmed, "metric", among: metrics)
            guard operand.first?.isLetter == true else {
                return Check(metric, comparison, .constant(try Self.limit(operand, of: metric)))
            }
            let other = try ValueReader.choose(operand, "metric", among: metrics)
            guard other.unit == metric.unit else {
                throw ParseError(
                    "'\(metric.name)' is a \(metric.unit) and '\(other.name)' a \(other.unit); compare like with like")
            }
            return Check(metric, comparison, .metric(other))
        }
    }

    /// A network has only the figures of its own link. Any other check on it would say nothing of its members.
    private func refuseNetworks(among nodes: NodeSet, for metric: Metric, at position: SourcePosition) {
        guard !Metric.ofLinks.contains(metric),
            let network = environment.networks(among: nodes).first
        else { return }
        reader.report(
            "'\(network.name)' is a network, which has only queue.max, packets.dropped and overflows; name its members",
            at: position)
    }

    /// A count that these nodes never add to would make a check that cannot fail.
    private func warnIfForeign(_ metric: Metric, to nodes: NodeSet, at position: SourcePosition) {
        let needed: EventKind
        switch metric {
        case .total(.connects), .peak(.connects), .total(.connectAttempts), .peak(.connectAttempts): needed = .state
        case .total(.delivered), .peak(.delivered): needed = .message
        default: return
        }
        guard self.nodes(emitting: needed).intersection(nodes).isEmpty else { return }
        reader.report(
            Diagnostic(.warning, "'\(metric.name)' is always 0 for these nodes; select the clients", at: position))
    }

    private func nodes(emitting kind: EventKind) -> NodeSet {
        environment.nodes { $0.role.events.contains { $0.kind == kind } }
    }

    private static func limit(_ text: String, of metric: Metric) throws(ParseError) -> Double {
        let plain = Double(decimal: text)
        if plain == 0 { return 0 }
        switch metric.unit {
        case .time: return Interval(seconds: try Dimension.time.read(text)).seconds
        case .size: return try Dimension.size.read(text)
        case .energy: return try Dimension.energy.read(text)
        case .share:
            if let plain, (0...1).contains(plain) { return plain }
            return try Dimension.fraction(text)
        case .count:
            if case .peak = metric, plain == nil { return try Dimension.rate.read(text) }
            guard let plain else { throw ParseError("'\(metric.name)' is a count; compare it with a plain number") }
            return plain
        }
    }

    // MARK: Events

    private func eventClaim(_ keys: Mapping, _ pattern: EventPattern) -> Expectation.Claim? {
        let share = reader.scalar(keys["share"]) { text throws(ParseError) in
            let (comparison, operand) = Comparison.leading(text) ?? (.atLeast, text)
            return Bound(comparison, try Dimension.fraction(operand))
        }
        guard keys["field"] != nil || keys["sequence"] != nil else {
            let count = reader.scalar(keys["count"]) { text throws(ParseError) in
                let (comparison, operand) = Comparison.leading(text) ?? (.equal, text)
                guard let limit = UInt(operand) else {
                    throw ParseError("'\(text)' is not a count; write a number, or a comparison such as \"> 0\"")
                }
                return Bound(comparison, Double(limit))
            }
            return .events(EventClaim(pattern, .count(count ?? Bound(.above, 0)), share: share))
        }
        reader.forbid("count", in: keys, because: "cannot go with 'sequence', which fixes the count; remove it")
        let items = reader.list(reader.require("sequence", in: keys, "[first, second]"))
        guard
            let path = PatternReader(reader: reader).fieldPath(
                reader.require("field", in: keys, pattern.type.fields.first?.name ?? "NAME"), in: pattern.type)
        else { return nil }
        let values = reader.all(items) { item in
            item.scalar == nil
                ? reader.content(item).map { Bytes($0) }
                : reader.scalar(item) { text throws(ParseError) in try PatternReader.fieldValue(text, of: path) }
        }
        return values.map { .events(EventClaim(pattern, .sequence(path, $0), share: share)) }
    }

    private func eventWords(_ keys: Mapping) -> String {
        let nodes =
            (keys["share"].map { reader.words($0) + " of " } ?? "each of ")
            + (keys["who"].map(reader.words) ?? "the nodes")
        let event = "'\(reader.words(keys["event"]))'" + (keys["where"].map { " where " + reader.words($0) } ?? "")
        guard let sequence = keys["sequence"] else {
            return "\(nodes) sees \(event), count \(keys["count"].map(reader.words) ?? "> 0")"
        }
        return "\(nodes) sees \(event), \(reader.words(keys["field"])) \(reader.words(sequence))"
    }
}
