import SquallCore
import SquallModel
import SquallRunner

/// A scenario in which only the server can delay a message: it has ideal links, no faults and no other `cpu`.
package struct Load {
    /// How many calls ``inBursts`` gathers into one.
    private static var burstSize: Int { 8 }
    /// How long a run goes on after its last step, for what is still on its way.
    private static var grace: Interval { .seconds(1) }

    /// Its values, such as `rate=20`, if there are several loads.
    package let name: String
    package private(set) var isInBursts: Bool = false
    package let cores: Int
    private(set) var plan: Plan
    /// When its steps repeat.
    private let period: Range<Instant>
    private let serverGroup: Int

    package init(_ scenario: Plan, name: String, server: NodeID) throws(UsageError) {
        let directory = scenario.topology.directory
        serverGroup = directory.locate(server).group
        guard directory.entries[serverGroup].nodes.count == 1 else {
            let group = directory.entries[serverGroup].name
            throw UsageError("calibrate measures one server; add --set \(group).count=1")
        }
        let calls = scenario.steps.filter { if case .call = $0.operation { true } else { false } }
        let periods = calls.compactMap { $0.timing.period(endingBy: scenario.end) }
        guard let start = periods.map(\.lowerBound).min(), let end = periods.map(\.upperBound).max() else {
            throw UsageError("calibrate needs a steady load; give a step that publishes or calls a 'rate' or 'every'")
        }
        self.name = name
        period = start..<end
        cores = scenario.topology.group(of: server).cpu?.cores ?? 1
        plan = scenario
        plan.expectations = []
        plan.duration = max(scenario.duration, end.sinceStart + Self.grace)
        plan.steps = calls.map { $0.retimed { $0.until = min($0.until, scenario.end) } }
        for group in plan.topology.groups.indices { plan.topology.equip(group: group, with: nil, link: .ideal) }
    }

    var title: String { "the load" + (name.isEmpty ? "" : " " + name) + (isInBursts ? " in bursts" : "") }

    /// The same mean rate in bursts. Their calls queue behind each other, which tells work apart from mere delay.
    package var inBursts: Load {
        var load = self
        load.isInBursts = true
        load.plan.steps = plan.steps.map { $0.retimed { $0.gather(Self.burstSize) } }
        return load
    }

    /// Plays it against a simulated server.
    package func timings(with costs: Costs) -> Timings {
        let timer = ConnectTimer()
        return Timings(Run.outcome(of: plan(with: costs), listeners: [timer]) { _ in }, timer)
    }

    /// That of a simulated server, while the steps repeat.
    func utilization(with costs: Costs) -> Double {
        func busySeconds(until time: Instant) -> Double {
            var plan = plan(with: costs)
            plan.duration = time.sinceStart
            return (Run.outcome(of: plan) { _ in }.metrics[.cpuUtilization] ?? 0) * plan.duration.seconds
        }
        let (start, end) = (period.lowerBound, period.upperBound)
        return (busySeconds(until: end) - busySeconds(until: start)) / (end - start).seconds
    }

    private func plan(with costs: Costs) -> Plan {
        var plan = plan
        plan.topology.equip(group: serverGroup, with: costs.cpu(cores: cores), link: costs.link)
        return plan
    }
}

extension Step {
    fileprivate func retimed(_ change: (inout Timing) -> Void) -> Step {
        var timing = timing
        change(&timing)
        return Step(name: name, position: position, who: who, operation: operation, timing: timing)
    }
}

extension Timing {
    /// Nil unless it repeats from a known time.
    fileprivate func period(endingBy end: Instant) -> Range<Instant>? {
        guard case .at(let start) = start, let gap else { return nil }
        let last = min(until, end, start + Interval(seconds: gap.seconds * Double(times)))
        return start < last ? start..<last : nil
    }

    /// Makes `count` repetitions into one.
    fileprivate mutating func gather(_ count: Int) {
        switch pace {
        case .once: return
        case .every(let period): pace = .every(period * count)
        case .poisson(let mean, let ramp): pace = .poisson(mean: mean * count, ramp: ramp)
        }
        burst *= count
        times = max(1, times / count)
    }

    private var gap: Interval? {
        switch pace {
        case .once: nil
        case .every(let gap), .poisson(let gap, _): gap
        }
    }
}
