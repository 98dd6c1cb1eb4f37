import SquallCore
import SquallModel

/// Reads when a step happens.
struct TimingReader {
    static let keys: [String] = [
        "at", "over", "every", "rate", "burst", "times", "until", "for", "when", "after",
    ]
    static let triggerKeys: [String] = ["event", "who", "where", "between", "nth"]

    let reader: ValueReader

    private var environment: Environment { reader.environment }

    /// All but `when`, `after` and `for`, which may depend on who acts.
    func timing(_ keys: Mapping, isChurn: Bool) -> Timing {
        var timing = Timing()
        let start = reader.instantInRun(keys["at"]) ?? .start
        timing.start = .at(start)
        timing.spread = reader.interval(keys["over"]) ?? .zero
        if keys["when"] == nil {
            reader.forbid("after", in: keys, because: "delays a trigger; add 'when', or use 'at'")
        } else {
            reader.forbid("at", in: keys, because: "cannot go with 'when'; to delay a trigger, use 'after'")
        }

        if let until = keys["until"], let end = reader.instant(until) {
            if end <= start {
                reader.report("this is not after the step's start at \(start); move it later", at: until.position)
            }
            timing.until = end
        }
        guard !isChurn else {
            reader.forbid(
                "every", "rate", "times", in: keys, because: "cannot go with churn, which repeats by 'stay' and 'away'")
            return timing
        }

        if let period = reader.interval(keys["every"], .positive) { timing.pace = .every(period) }
        if let rates = keys["rate"], rates.elements != nil {
            // A run that ends before `until` sees only the first part of the ramp.
            let top = keys["until"] == nil ? environment.end : timing.until
            timing.pace = ramp(rates, keys, from: start, to: top) ?? .once
            timing.until = min(timing.until, environment.end)
        } else if let rate = reader.measure(keys["rate"], .rate, in: 1e-8...1e8, "0.001/d and 100000000/s") {
            timing.pace = .poisson(mean: Interval(seconds: 1 / rate), ramp: nil)
        }
        timing.burst = reader.count(keys["burst"], in: 1...100_000) ?? 1
        timing.times = reader.count(keys["times"], in: 1...Int.max) ?? .max
        // What is sent at the very last instant can never arrive, so an open-ended repetition stops short of it.
        if keys["every"] != nil, keys["times"] == nil, keys["until"] == nil { timing.until = environment.end }
        if keys["every"] != nil {
            reader.forbid("rate", in: keys, because: "cannot go with 'every'; keep one of them")
        } else if keys["rate"] == nil {
            reader.forbid("times", "until", in: keys, because: "ends a repetition; add 'every' or 'rate'")
        }
        return timing
    }

    private func ramp(_ node: YAMLNode, _ keys: Mapping, from start: Instant, to end: Instant) -> Timing.Pace? {
        func rate(_ node: YAMLNode) -> Double? { reader.measure(node, .rate, in: 0...1e8, "0/s and 100000000/s") }
        reader.forbid("when", in: keys, because: "cannot go with a ramp, which needs a fixed start; use 'at'")
        guard let ends = reader.pair(node, "[10/s, 500/s]"), case (let first?, let last?) = (rate(ends.0), rate(ends.1))
        else { return nil }
        guard case let peak = max(first, last), peak >= 1e-8, start < end else {
            return reader.fail("this ramp has no rate or no time; raise a rate, or start it earlier", at: node.position)
        }
        return .poisson(
            mean: Interval(seconds: 1 / peak), ramp: Timing.Ramp(from: first / peak, to: last / peak, over: start..<end)
        )
    }

    func checkSpread(of timing: Timing, _ keys: Mapping, who: Selector) {
        guard case .at(let start) = timing.start, !who.isRandom, let position = keys.position(of: "over") else {
            return
        }
        let count = who.candidates.count
        guard start + timing.spread.share(count - 1, of: count) > environment.end else { return }
        reader.report(Diagnostic(.warning, "the last nodes' turns come after the end; raise 'duration'", at: position))
    }

    /// A slip in a unit can ask for days of work. A run that a step stops may be far shorter than its duration.
    func checkWork(of steps: [Step]) {
        guard !steps.contains(where: { if case .stop = $0.operation { true } else { false } }) else { return }
        for step in steps {
            let nodes = step.who.sample.isRandom ? 1 : step.who.sample.candidates.count
            let calls = step.timing.expectedRepetitions(before: environment.end) * Double(step.timing.burst * nodes)
            guard calls > Double(Limit.calls) else { continue }
            reader.report(
                "this step makes more than \(Limit.calls) calls; repeat it less often, or end it with 'times' or 'until'",
                at: step.position)
        }
    }

    /// `who` is the step's, which stands in for the trigger's own.
    func trigger(_ keys: Mapping, who: YAMLNode?) -> Trigger? {
        guard let node = keys["when"], let when = reader.mapping(node, "a trigger", keys: Self.triggerKeys) else {
            return nil
        }
        let nth = reader.count(when["nth"], in: 1...Int.max)
        if keys["who"] == nil, when["who"] == nil { _ = reader.require("who", in: when, "NODE") }
        guard let nodes = SelectorReader(reader: reader).drawnNodes(when["who"] ?? who, purpose: "trigger"),
            let pattern = PatternReader(reader: reader).pattern(when, seenBy: nodes)
        else { return nil }

        reader.variables.triggerType = pattern.type
        let delay = keys["after"].map { node in
            reader.deferred(samples(for: nodes, repetitions: 1, causedBy: nodes), at: node.position) {
                $0.interval(node)
            }
        }
        return (delay ?? Deferred(.zero)).map {
            var trigger = Trigger(nodes: nodes, isReflex: when["who"] == nil, pattern: pattern, nth: nth, delay: $0)
            trigger.window = reader.window(when["between"]) ?? trigger.window
            return trigger
        }
    }

    /// Bindings to check a step with: those of its first use and of its last.
    func samples(for nodes: NodeSet?, repetitions: Int, causedBy watched: NodeSet?) -> [Bindings] {
        let directory = environment.directory
        let cause = watched?.first.map { Bindings.Cause(node: directory.name(of: $0)) { _ in "100" } }
        return [(nodes?.first, 0), (nodes?.last, repetitions - 1)].map { node, repetition in
            Bindings(index: node.map { directory.locate($0).member }, repetition: repetition, cause: cause)
        }
    }
}

extension Timing {
    /// A ramp counts as half its highest rate, which is the least that it averages.
    fileprivate func expectedRepetitions(before end: Instant) -> Double {
        guard case .at(let start) = start, case .poisson(let mean, let ramp) = pace else {
            return Double(repetitions(before: end))
        }
        return min(Double(times), (min(end, until) - start).seconds / mean.seconds / (ramp == nil ? 1 : 2))
    }

    /// How often the step repeats within the run, as far as that is known beforehand.
    func repetitions(before end: Instant) -> Int {
        guard case .at(let start) = start, case .every(let period) = pace else { return 1 }
        let span = min(end.next, until) - start
        return max(1, min(times, (span.nanoseconds - 1) / period.nanoseconds + 1))
    }
}
