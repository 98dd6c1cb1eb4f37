import SquallCore
import SquallModel

/// Reads the arguments of faults.
struct FaultReader {
    static func keys(of kind: FaultKind) -> [String] {
        switch kind {
        case .offline, .online: ["noticed"]
        case .partition: ["from", "one_way"]
        case .heal: ["from"]
        case .degrade: LinkReader.keys
        case .reset, .freeze, .thaw: []
        case .crash, .restart: ["resume"]
        case .skew: ["by"]
        case .handover: ["link", "network", "noticed"]
        case .suspend: ["grace"]
        case .churn: ["stay", "away", "leave", "noticed", "resume"]
        }
    }

    let reader: ValueReader

    private var environment: Environment { reader.environment }

    func fault(_ kind: FaultKind, _ keys: Mapping, who: Deferred<Selector>, until: Instant, samples: [Bindings])
        -> Deferred<Fault>?
    {
        switch kind {
        case .restart:
            reader.forbid("for", in: keys, because: "cannot go with restart; to stay down a while, use do: crash")
        case .online, .heal, .reset, .thaw:
            reader.forbid("for", in: keys, because: "undoes a step, but nothing undoes '\(kind)'; remove it")
        case .handover:
            reader.forbid("for", in: keys, because: "cannot go with handover; to move back, add another handover")
        case .offline, .partition, .degrade, .crash, .freeze, .suspend, .skew, .churn: break
        }
        if who.isConstant { checkNetworks(among: who.sample.candidates, under: kind, keys) }
        let deferred = reader.deferred(samples, at: keys.node.position) {
            FaultReader(reader: $0).fault(kind, keys, until: until)
        }
        guard let fault = deferred else { return nil }
        guard case .churn(let churn) = fault.sample, churn.exit == .disconnect else { return fault }

        let selected = environment.directory.groups(in: who.sample.candidates)
        guard who.isConstant,
            let group = selected.first(where: { environment.casting[$0].role.departure == nil })
        else { return fault }
        let name = environment.directory.entries[group].name
        return reader.fail(
            "'\(name)' cannot disconnect; add leave: offline or leave: crash", at: (keys["leave"] ?? keys.node).position
        )
    }

    private func checkNetworks(among nodes: NodeSet, under kind: FaultKind, _ keys: Mapping) {
        let position = (keys["do"] ?? keys.node).position
        for (name, _, hasNAT) in environment.networks(among: nodes) {
            guard FaultKind.ofNetworks.contains(kind) else {
                let known = FaultKind.ofNetworks.map(\.rawValue).joined(separator: ", ")
                return reader.report("'\(name)' is a network and cannot '\(kind)'; it takes \(known)", at: position)
            }
            if kind == .reset, !hasNAT {
                return reader.report(
                    "'\(name)' has no 'nat', and so no connections to forget; reset its members", at: position)
            }
            if reader.flag(keys["noticed"]) == true {
                return reader.forbid(
                    "noticed", in: keys, because: "cannot go with a network, whose members keep their own links")
            }
        }
    }

    private func fault(_ kind: FaultKind, _ keys: Mapping, until: Instant) -> Fault? {
        let noticed = reader.flag(keys["noticed"]) ?? false
        let resume = reader.flag(keys["resume"]) ?? true
        let selectors = SelectorReader(reader: reader)
        switch kind {
        case .offline: return .offline(noticed: noticed)
        case .online: return .online(noticed: noticed)
        case .partition:
            return .partition(from: selectors.selector(keys["from"]), oneWay: reader.flag(keys["one_way"]) ?? false)
        case .heal: return .heal(from: selectors.selector(keys["from"]))
        case .degrade:
            guard LinkReader.keys.contains(where: { keys[$0] != nil || keys.misspelt.contains($0) }) else {
                return reader.fail(
                    "this changes nothing; add link keys, such as loss: 5% or base: 3g", at: keys.node.position)
            }
            return .degrade(LinkReader(reader: reader).change(keys))
        case .reset: return .reset
        case .crash: return .crash(resume: resume)
        case .restart: return .restart(resume: resume)
        case .freeze: return .freeze
        case .thaw: return .thaw
        case .suspend: return .suspend(grace: reader.interval(keys["grace"]) ?? .seconds(30))
        case .handover:
            return .handover(
                link: keys["link"].flatMap(LinkReader(reader: reader).link),
                network: NetworkReader(reader: reader).network(keys["network"]), noticed: noticed)
        case .skew: return reader.interval(reader.require("by", in: keys, "-10m"), .any).map { .skew(by: $0) }
        case .churn:
            let stay = reader.interval(reader.require("stay", in: keys, "30s"), .positive)
            let away = reader.interval(reader.require("away", in: keys, "10s"), .positive)
            let exit = reader.choice(
                keys["leave"], "way to leave", among: Churn.Exit.allCases.map { ($0.rawValue, $0) })
            guard let stay, let away else { return nil }
            return .churn(
                Churn(stay: stay, away: away, until: until, exit: exit ?? .disconnect, noticed: noticed, resume: resume)
            )
        }
    }
}
