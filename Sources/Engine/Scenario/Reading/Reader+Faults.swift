import SquallCore

/// The arguments of faults.
extension Reader {
    static func keys(of kind: FaultKind) -> [String] {
        switch kind {
        case .offline, .online: ["noticed"]
        case .partition: ["from", "one_way"]
        case .heal: ["from"]
        case .degrade: linkKeys
        case .reset, .freeze, .thaw: []
        case .crash, .restart: ["resume"]
        case .skew: ["by"]
        case .churn: ["stay", "away", "leave", "noticed", "resume"]
        }
    }

    func fault(_ kind: FaultKind, _ keys: Mapping, who: Deferred<Selector>, until: Instant, samples: [Bindings])
        -> Deferred<
            Fault
        >?
    {
        switch kind {
        case .restart: forbid("for", in: keys, because: "cannot go with restart; to stay down a while, use do: crash")
        case .online, .heal, .reset, .thaw:
            forbid("for", in: keys, because: "undoes a step, but nothing undoes '\(kind)'; remove it")
        case .offline, .partition, .degrade, .crash, .freeze, .skew, .churn: break
        }
        guard let fault = late(samples, at: keys.node.position, { $0.fault(kind, keys, until: until) }) else {
            return nil
        }
        guard case .churn(let churn) = fault.sample, churn.exit == .disconnect else { return fault }

        let selected = environment.directory.groups(in: who.sample.candidates)
        guard who.isConstant,
            let group = selected.first(where: { environment.casting[$0].role.departure == nil })
        else { return fault }
        let name = environment.directory.entries[group].name
        return fail(
            "'\(name)' cannot disconnect; add leave: offline or leave: crash", at: (keys["leave"] ?? keys.node).position
        )
    }

    private func fault(_ kind: FaultKind, _ keys: Mapping, until: Instant) -> Fault? {
        let noticed = flag(keys["noticed"]) ?? false
        let resume = flag(keys["resume"]) ?? true
        switch kind {
        case .offline: return .offline(noticed: noticed)
        case .online: return .online(noticed: noticed)
        case .partition: return .partition(from: selector(keys["from"]), oneWay: flag(keys["one_way"]) ?? false)
        case .heal: return .heal(from: selector(keys["from"]))
        case .degrade:
            guard Self.linkKeys.contains(where: { keys[$0] != nil || keys.misspelt.contains($0) }) else {
                return fail("this changes nothing; add link keys, such as loss: 5% or base: 3g", at: keys.node.position)
            }
            return .degrade(linkChange(keys))
        case .reset: return .reset
        case .crash: return .crash(resume: resume)
        case .restart: return .restart(resume: resume)
        case .freeze: return .freeze
        case .thaw: return .thaw
        case .skew: return interval(require("by", in: keys, "-10m"), .any).map { .skew(by: $0) }
        case .churn:
            let stay = interval(require("stay", in: keys, "30s"), .positive)
            let away = interval(require("away", in: keys, "10s"), .positive)
            let exit = choice(keys["leave"], "way to leave", among: Churn.Exit.allCases.map { ($0.rawValue, $0) })
            guard let stay, let away else { return nil }
            return .churn(
                Churn(stay: stay, away: away, until: until, exit: exit ?? .disconnect, noticed: noticed, resume: resume)
            )
        }
    }
}
