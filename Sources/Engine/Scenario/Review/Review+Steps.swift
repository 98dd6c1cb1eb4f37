import SquallCore
import SquallModel

/// The keys of a step's timing and of its fault.
extension Review {
    mutating func reviewSteps() {
        for (node, step) in steps {
            if step.trigger?.isReflex == true || step.who.isConstant && step.who.sample.candidates.count == 1 {
                warn(
                    of: "over", in: node,
                    "spreads the turns of several nodes, and here one acts at a time; remove it")
            }
            if case .stop = step.operation, step.trigger?.isReflex != true {
                warn(of: "who", in: node, "does nothing, since this ends the whole run; to stop a node, use do: crash")
            }
            if case .at = step.timing.start, case .every = step.timing.pace, node["until"] == nil,
                case let most = step.timing.repetitions(before: end), most < step.timing.times
            {
                warn(of: "times", in: node, "is not reached: the run ends after \(most); raise 'duration'")
            }
            if let fault = step.fault { review(fault, of: step, node) }
        }
    }

    private mutating func review(_ fault: Fault, of step: Step, _ node: YAMLNode) {
        let isOfRadios = indices(of: step).allSatisfy { groups[$0].plan.role.stance == .roams }
        switch fault {
        case .churn(let churn) where churn.exit != .offline:
            warn(of: "noticed", in: node, "does nothing here; it applies only with leave: offline")
        case .offline(noticed: false) where isOfRadios:
            warn(of: "noticed", in: node, "does not apply to a radio, whose node is always told")
        case .partition(_, oneWay: true) where isOfRadios && groups.allSatisfy { $0.plan.role.stance == .roams }:
            warn(of: "one_way", in: node, "does not apply to a radio, whose links are cut both ways")
        case .skew(by: .zero) where node["by"]?.variables.isEmpty == true:
            warn(of: "by", in: node, "shifts the clock by nothing; write a time such as -10m")
        case .degrade(let change) where isOfRadios:
            reviewRadios(under: change, node)
        default: break
        }
    }

    private mutating func reviewRadios(under change: LinkChange, _ node: YAMLNode) {
        let link = change.applied(to: .ideal)
        let reason = "changes only the way to the Internet; just loss and bandwidth reach a radio, and only that of ble"
        if topology.world?.bluetooth == nil || [link.up, link.down].allSatisfy({ $0.loss == 0 && $0.bandwidth == nil })
        {
            warn("this \(reason)", at: node.position)
        } else {
            for key in ["latency", "jitter", "burst", "queue"] { warn(of: key, in: node, reason) }
        }
    }
}
