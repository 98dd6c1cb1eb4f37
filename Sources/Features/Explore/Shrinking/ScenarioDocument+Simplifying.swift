import SquallCore
import SquallScenario

/// Ways to make a scenario simpler. Most change what happens and many make it invalid: only a run can tell.
extension ScenarioDocument {
    typealias Edit = (inout ScenarioDocument) -> Void

    /// What the last run that failed has shown.
    struct Hints {
        let failure: Instant?
        /// When each fault first struck, by its step's name.
        let strikes: [String: Instant]
    }

    /// The boldest come first, since they also make every later run shorter.
    enum Pass: CaseIterable {
        case ending, steps, groups, members, repetitions, triggers, selectors, keys, gaps, times
    }

    func edits(_ pass: Pass, _ hints: Hints) -> [Edit] {
        switch pass {
        case .ending: endings(after: hints.failure)
        case .steps: stepRemovals
        case .groups: groupRemovals
        case .members: memberRemovals
        case .repetitions: steps.indices.flatMap(repetitionCuts)
        case .triggers: steps.indices.compactMap { untriggering($0, hints) }
        case .selectors: selectorCuts
        case .keys: keyRemovals
        case .gaps: gapClosings
        case .times: roundings
        }
    }

    /// The steps in the order of their times. That reads better, but changes the order within an instant.
    var chronological: ScenarioDocument {
        var copy = self
        copy.steps.sort { start(of: $0) < start(of: $1) }
        return copy
    }

    func start(of step: YAMLNode) -> Interval { (step["at"] ?? step[["when", "between", .index(0)]])?.time ?? .zero }

    static func setting(_ path: YAMLNode.Path, to value: YAMLNode?) -> Edit { { $0.root[path] = value } }

    /// Halves first, then quarters, and so on down to single steps.
    private var stepRemovals: [Edit] {
        let sizes = sequence(first: (steps.count + 1) / 2) { $0 > 1 ? ($0 + 1) / 2 : nil }.filter { $0 > 0 }
        return sizes.flatMap { size in
            stride(from: 0, to: steps.count, by: size).reversed().map { first -> Edit in
                { $0.steps.removeSubrange(first..<min(first + size, $0.steps.count)) }
            }
        }
    }

    private func repetitionCuts(of index: Int) -> [Edit] {
        let step = steps[index]
        func change(_ values: [(String, YAMLNode?)]) -> Edit {
            { for (key, value) in values { $0.root[["timeline", .index(index), .key(key)]] = value } }
        }
        let burst = step["burst"]?.scalar.flatMap { Int($0) } ?? 1
        let bursts = [nil, root.text(String((burst + 1) / 2))].prefix(burst - 1).map { change([("burst", $0)]) }
        return bursts + paceCuts(of: step, change)
    }

    private func paceCuts(of step: YAMLNode, _ change: ([(String, YAMLNode?)]) -> Edit) -> [Edit] {
        guard step["every"] != nil || step["rate"] != nil else { return [] }
        let rate = step["rate"]?.items.compactMap(\.rate).max()
        let period = step["every"]?.time ?? rate.map { Interval(seconds: 1 / $0) }
        let once: [(String, YAMLNode?)] = [("every", nil), ("rate", nil), ("times", nil), ("until", nil)]
        guard let period, period > .zero, step["when"] == nil else { return [change(once)] }
        let (first, end) = (start(of: step), min(step["until"]?.time ?? .longest, root["duration"]?.time ?? .zero))
        let count = min(
            step["times"]?.scalar.flatMap { Int($0) } ?? .max, (end - first).nanoseconds / period.nanoseconds + 1)
        // The repetition that matters is most often the first or one of the last.
        let single = ([0] + (1...3).map { count - $0 } + [count / 2]).filter { $0 >= 0 }.distinct.map {
            change(once + ($0 == 0 ? [] : [("at", root.time(first + period * $0))]))
        }
        guard step["rate"] == nil else {
            return single + [change([("rate", nil), ("every", root.time(period.rounded(toDigits: 1)))])]
        }
        guard count > 2 else { return single }
        let fewer = root.text(String((count + 1) / 2))
        return single + [
            change([("times", fewer), ("until", nil)]),
            change([("at", root.time(first + period * (count / 2))), ("times", fewer), ("until", nil)]),
        ]
    }

    /// A fault at a fixed time is easier to follow than one that waits for an event.
    private func untriggering(_ index: Int, _ hints: Hints) -> Edit? {
        let step = steps[index]
        guard step["when"] != nil, let time = step["name"]?.scalar.flatMap({ hints.strikes[$0] }) else { return nil }
        let rest = (step.entries ?? []).filter { $0.key != "when" && $0.key != "after" }.map {
            ($0.key, $0.value as YAMLNode?)
        }
        let at = Interval.milliseconds(time.sinceStart.wholeMilliseconds + 1)
        return Self.setting(["timeline", .index(index)], to: step.mapping([("at", step.time(at))] + rest))
    }

    /// Of anything that has a default. The expectations say what fails, and stay as they are.
    private var keyRemovals: [Edit] {
        let needed: [YAMLNode.Turn] = ["role", "who", "do", "event", "at"]
        return root.paths.filter { path in
            guard let last = path.last, !["name", "protocol", "duration", "expect"].contains(path[0]) else {
                return false
            }
            return path[0] == "nodes" || path[0] == "timeline" ? path.count > 2 && !needed.contains(last) : true
        }.map { Self.setting($0, to: nil) }
    }
}
