import SquallCore

/// `timeline:`
extension Reader {
    static let stepKeys: [String] = ["who", "do", "name"] + timingKeys
    static let stop: String = "stop"

    /// Those given out so far.
    struct StepNames {
        fileprivate var ranks: [String: Int] = [:]
        fileprivate var taken: Set<String> = []
    }

    func steps(_ items: [YAMLNode], areDrawn: Bool = false, _ names: inout StepNames) -> [Step] {
        items.compactMap { item in
            defer { triggerType = nil }
            let verb = verb(of: item)
            let usual = [item["who"].map(words), verb].compactMap { $0 }.joined(separator: " ")
            let rank = names.ranks[usual, default: 0] + 1
            names.ranks[usual] = rank
            let name = text(item["name"]) ?? (rank > 1 ? "\(usual) #\(rank)" : usual)
            if !names.taken.insert(name).inserted {
                report("another step is named '\(name)'; choose another name", at: (item["name"] ?? item).position)
            }
            return step(item, named: name, verb: verb, isDrawn: areDrawn)
        }
    }

    private func verb(of item: YAMLNode) -> String? {
        if let word = item["do"]?.scalar, FaultKind(rawValue: word) != nil, !hasGivenUp { return word }
        var verbs: [String] = []
        for role in roles { verbs += role.actions.map(\.name) }
        verbs += FaultKind.allCases.map(\.rawValue) + [Self.stop]
        return choice(item["do"], "action", among: verbs.map { ($0, $0) })
    }

    private var roles: [Role] { environment.protocols.flatMap(\.roles) }

    /// Those that the action has in any role.
    private func argumentNames(of verb: String) -> [String] {
        roles.flatMap { role in role.action(named: verb).map { role.actions[$0].arguments } ?? [] }.map(\.name)
    }

    private func ownKeys(of item: YAMLNode, verb: String?) -> [String] {
        guard let verb else {
            // There is no telling which are right, so only plain slips are left to be reported.
            return (item.entries ?? []).map(\.key).filter {
                !$0.contains(":") && Spelling.nearest(to: $0, among: Self.stepKeys) == nil
            }
        }
        return FaultKind(rawValue: verb).map(Self.keys) ?? argumentNames(of: verb)
    }

    private func step(_ item: YAMLNode, named name: String, verb: String?, isDrawn: Bool) -> Step? {
        let fault = verb.flatMap(FaultKind.init)
        let subject = verb.map { "a step that does '\($0)'" } ?? "a step"
        guard let keys = mapping(item, subject, keys: Self.stepKeys + ownKeys(of: item, verb: verb)) else { return nil }
        _ = require("do", in: keys, "connect")
        let isOfAll = fault == .heal || verb == Self.stop
        let whoNode = isOfAll ? keys["who"] : require("who", in: keys, keys["when"] == nil ? "NODE" : "$node")

        var timing = timing(keys, isChurn: fault == .churn)
        let trigger = trigger(keys, who: whoNode)
        guard trigger != nil || keys["when"] == nil else { return nil }
        if let trigger { timing.start = .when(trigger) }

        let repetitions = timing.repetitions(before: environment.end)
        let everyone = isOfAll ? Deferred(Selector.nodes(environment.directory.everyone)) : nil
        let chosen = whoNode.map { node in
            late(samples(for: nil, repetitions: repetitions, causedBy: trigger?.nodes), at: node.position) {
                $0.selector(node)
            }
        }
        guard let who = chosen ?? everyone, let verb else { return nil }

        checkSpread(of: timing, keys, who: who.sample)

        let bindings = samples(
            for: who.sample.candidates, repetitions: min(repetitions, 1 << 40) * timing.burst, causedBy: trigger?.nodes)
        timing.hold = keys["for"].flatMap { node in late(bindings, at: node.position) { $0.interval(node, .positive) } }
        let operation: Step.Operation?
        if let fault {
            forbid("burst", in: keys, because: "repeats a call, and cannot go with a fault")
            operation = self.fault(fault, keys, who: who, until: timing.until, samples: bindings).map(
                Step.Operation.fault)
        } else if verb == Self.stop, !namesOwnStop(keys, who: who) {
            forbid(
                "for", "over", "every", "rate", "burst", in: keys, because: "cannot go with stop, which ends the run")
            operation = .stop
        } else {
            operation = call(verb, keys, who: who, samples: bindings)
        }
        return operation.map {
            Step(name: name, position: item.position, who: who, operation: $0, timing: timing, isDrawn: isDrawn)
        }
    }

    /// Whether `stop` is the action of the nodes that the step names, and not the end of the run.
    private func namesOwnStop(_ keys: Mapping, who: Deferred<Selector>) -> Bool {
        keys["who"] != nil
            && !nodes { $0.role.action(named: Self.stop) != nil }.intersection(who.sample.candidates).isEmpty
    }

    private func call(_ verb: String, _ keys: Mapping, who: Deferred<Selector>, samples: [Bindings]) -> Step.Operation?
    {
        guard let groups = groups(of: who, ableTo: verb, at: (keys["do"] ?? keys.node).position) else { return nil }
        var calls: [Int: Step.Call] = [:]
        for group in groups {
            let (protocolName, role) = (environment.casting[group].protocol.name, environment.casting[group].role)
            guard let index = role.action(named: verb) else { continue }
            let action = role.actions[index]
            if action.undo == nil {
                forbid("for", in: keys, because: "undoes a step, but nothing undoes '\(verb)'; remove it")
            }
            let foreign = argumentNames(of: verb).filter { key in
                keys[key] != nil && !action.arguments.contains { $0.name == key }
            }
            for key in foreign.distinct.sorted() {
                forbid(key, in: keys, because: "is not a key of a \(role.name)'s '\(verb)'; remove it")
            }
            let arguments = late(samples, at: keys.node.position) {
                $0.settings(keys, fields: action.arguments, protocolName: protocolName)
            }
            guard let arguments else { return nil }
            let recipients = action.arguments.filter(\.isOfRecipients).compactMap { field in
                keys[field.name].flatMap { node in late(samples, at: node.position) { $0.selector(node) } }.map {
                    (field, $0)
                }
            }
            calls[group] = Step.Call(
                action: index, arguments: refusing(arguments, from: keys.node, by: action.arguments, samples: samples),
                recipients: recipients)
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
        return fail(
            "'\(environment.directory.entries[unable].name)' is a \(role.name) and cannot '\(verb)'; \(advice)",
            at: position)
    }
}
