import SquallCore
import SquallModel

/// Reads the steps of a timeline, and gives each a name of its own.
struct StepReader {
    static let keys: [String] = ["who", "do", "name"] + TimingReader.keys
    static let stop: String = "stop"

    /// Those given out so far.
    struct Names {
        fileprivate var ranks: [String: Int] = [:]
        fileprivate var taken: Set<String> = []
    }

    let reader: ValueReader
    private(set) var names: Names

    private var environment: Environment { reader.environment }

    init(reader: ValueReader, names: Names = Names()) {
        self.reader = reader
        self.names = names
    }

    mutating func steps(_ items: [YAMLNode], areDrawn: Bool = false) -> [Step] {
        items.compactMap { item in
            defer { reader.variables.triggerType = nil }
            let verb = verb(of: item)
            let usual = [item["who"].map(reader.words), verb].compactMap { $0 }.joined(separator: " ")
            let rank = names.ranks[usual, default: 0] + 1
            names.ranks[usual] = rank
            let name = reader.text(item["name"]) ?? (rank > 1 ? "\(usual) #\(rank)" : usual)
            if !names.taken.insert(name).inserted {
                reader.report(
                    "another step is named '\(name)'; choose another name", at: (item["name"] ?? item).position)
            }
            return step(item, named: name, verb: verb, isDrawn: areDrawn)
        }
    }

    private func verb(of item: YAMLNode) -> String? {
        if let word = item["do"]?.scalar, FaultKind(rawValue: word) != nil, !reader.log.hasGivenUp { return word }
        var verbs: [String] = []
        for role in roles { verbs += role.actions.map(\.name) }
        verbs += FaultKind.allCases.map(\.rawValue) + [Self.stop]
        return reader.choice(item["do"], "action", among: verbs.map { ($0, $0) })
    }

    private var roles: [Role] {
        environment.protocols.flatMap(\.roles) + environment.casts.lazy.map(\.role).filter { $0.kind == .proxy }
    }

    /// Those that the action has in any role.
    private func argumentNames(of verb: String) -> [String] {
        roles.flatMap { role in role.action(named: verb).map { role.actions[$0].arguments } ?? [] }.map(\.name)
    }

    private func ownKeys(of item: YAMLNode, verb: String?) -> [String] {
        guard let verb else {
            // There is no telling which are right, so only plain slips are left to be reported.
            return (item.entries ?? []).map(\.key).filter {
                !$0.contains(":") && Spelling.nearest(to: $0, among: Self.keys) == nil
            }
        }
        return environment.fault(named: verb).map(FaultReader.keys) ?? argumentNames(of: verb)
    }

    private func step(_ item: YAMLNode, named name: String, verb: String?, isDrawn: Bool) -> Step? {
        let fault = verb.flatMap(environment.fault)
        let subject = verb.map { "a step that does '\($0)'" } ?? "a step"
        guard let keys = reader.mapping(item, subject, keys: Self.keys + ownKeys(of: item, verb: verb)) else {
            return nil
        }
        _ = reader.require("do", in: keys, "connect")
        let isOfAll = fault == .heal || verb == Self.stop
        let whoNode = isOfAll ? keys["who"] : reader.require("who", in: keys, keys["when"] == nil ? "NODE" : "$node")

        let timings = TimingReader(reader: reader)
        var timing = timings.timing(keys, isChurn: fault == .churn)
        let trigger = timings.trigger(keys, who: whoNode)
        guard trigger != nil || keys["when"] == nil else { return nil }
        if let trigger { timing.start = .when(trigger) }

        let repetitions = timing.repetitions(before: environment.end)
        let everyone = isOfAll ? Deferred(Selector.nodes(environment.directory.everyone)) : nil
        let chosen = whoNode.map {
            selector($0, samples: timings.samples(for: nil, repetitions: repetitions, causedBy: trigger?.nodes))
        }
        guard let who = chosen ?? everyone, let verb else { return nil }

        timings.checkSpread(of: timing, keys, who: who.sample)

        let bindings = timings.samples(
            for: who.sample.candidates, repetitions: min(repetitions, 1 << 40) * timing.burst, causedBy: trigger?.nodes)
        timing.hold = keys["for"].flatMap { node in
            reader.deferred(bindings, at: node.position) { $0.interval(node, .positive) }
        }
        let operation: Step.Operation?
        if let fault {
            reader.forbid("burst", in: keys, because: "repeats a call, and cannot go with a fault")
            operation = FaultReader(reader: reader)
                .fault(fault, keys, who: who, until: timing.until, samples: bindings).map(Step.Operation.fault)
        } else if verb == Self.stop, !namesOwnStop(keys, who: who) {
            reader.forbid(
                "for", "over", "every", "rate", "burst", in: keys, because: "cannot go with stop, which ends the run")
            operation = .stop
        } else {
            operation = call(verb, keys, who: who, samples: bindings)
        }
        return operation.map {
            Step(name: name, position: item.position, who: who, operation: $0, timing: timing, isDrawn: isDrawn)
        }
    }

    private func selector(_ node: YAMLNode, samples: [Bindings]) -> Deferred<Selector>? {
        reader.deferred(samples, at: node.position) { SelectorReader(reader: $0).selector(node) }
    }

    /// Whether `stop` is the action of the nodes that the step names, and not the end of the run.
    private func namesOwnStop(_ keys: Mapping, who: Deferred<Selector>) -> Bool {
        keys["who"] != nil
            && !environment.nodes { $0.role.action(named: Self.stop) != nil }.intersection(who.sample.candidates)
                .isEmpty
    }

    private func call(_ verb: String, _ keys: Mapping, who: Deferred<Selector>, samples: [Bindings]) -> Step.Operation?
    {
        guard let groups = groups(of: who, ableTo: verb, at: (keys["do"] ?? keys.node).position) else { return nil }
        var calls: [Int: Step.Call] = [:]
        for group in groups {
            let protocolName = environment.casting[group].protocol.name
            let role = environment.casting[group].role
            guard let index = role.action(named: verb) else { continue }
            let action = role.actions[index]
            if action.undo == nil {
                reader.forbid("for", in: keys, because: "undoes a step, but nothing undoes '\(verb)'; remove it")
            }
            let foreign = argumentNames(of: verb).filter { key in
                keys[key] != nil && !action.arguments.contains { $0.name == key }
            }
            for key in foreign.distinct.sorted() {
                reader.forbid(key, in: keys, because: "is not a key of a \(role.name)'s '\(verb)'; remove it")
            }
            let arguments = reader.deferred(samples, at: keys.node.position) {
                SettingsReader(reader: $0, protocolName: protocolName, isOfProxy: role.kind == .proxy).settings(
                    keys, fields: action.arguments)
            }
            guard let arguments else { return nil }
            let recipients = action.arguments.filter(\.isOfRecipients).compactMap { field in
                keys[field.name].flatMap { selector($0, samples: samples) }.map { (field, $0) }
            }
            let checked = SettingsReader(reader: reader, protocolName: protocolName)
                .refusing(arguments, from: keys.node, by: action.arguments, samples: samples)
            calls[group] = Step.Call(action: index, arguments: checked, recipients: recipients)
        }
        return .call(action: verb, byGroup: calls)
    }

    /// The groups that may have to perform the action.
    private func groups(of who: Deferred<Selector>, ableTo verb: String, at position: SourcePosition) -> [Int]? {
        func isAble(_ group: Int) -> Bool { environment.casting[group].role.action(named: verb) != nil }
        let selected = environment.directory.groups(in: who.sample.candidates)
        // A `who` that varies is only known in part, so the run checks the rest.
        if !who.isConstant, selected.contains(where: isAble) { return environment.casting.indices.filter(isAble) }
        guard let unable = selected.first(where: { !isAble($0) }) else { return selected }

        let role = environment.casting[unable].role
        let own = role.actions.map(\.name).joined(separator: ", ")
        let advice = own.isEmpty ? "only faults apply to it" : "it can \(own)"
        return reader.fail(
            "'\(environment.directory.entries[unable].name)' is a \(role.name) and cannot '\(verb)'; \(advice)",
            at: position)
    }
}
