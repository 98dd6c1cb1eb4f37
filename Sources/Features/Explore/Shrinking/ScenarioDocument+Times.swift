import SquallCore
import SquallScenario

/// Ways to make times shorter and rounder.
extension ScenarioDocument {
    /// Where a moment of the run is written.
    private var moments: [(path: YAMLNode.Path, time: Interval)] {
        times {
            $0 == ["duration"] || $0.count == 3 && ($0[2] == "at" || $0[2] == "until")
                || $0.dropLast().last == "between"
        }
    }

    /// Whether it leaves as much time after its last fault as the original did: until what is expected, and until each
    /// step that came after that fault.
    func leavesTimeToRecover(as original: ScenarioDocument) -> Bool {
        let (end, originalEnd) = (endOfFaults, original.endOfFaults)
        let later = original.steps.filter {
            start(of: $0) >= originalEnd && FaultKind(rawValue: $0["do"]?.scalar ?? "") == nil
        }
        return judgement - end >= original.judgement - originalEnd
            && steps.allSatisfy { step in
                later.first { $0.position == step.position }.map {
                    start(of: step) - end >= start(of: $0) - originalEnd
                } ?? true
            }
    }

    /// Far off if a fault lasts, or may come at any time.
    private var endOfFaults: Interval {
        steps.compactMap { step -> Interval? in
            guard let kind = FaultKind(rawValue: step["do"]?.scalar ?? "") else { return nil }
            let last = (step["until"] ?? step["at"] ?? step[["when", "between", .index(1)]])?.time ?? .zero
            let isUnbounded = step["when"] != nil && step[["when", "between"]] == nil
            return (isUnbounded ? .longest : last)
                + (step["for"]?.time ?? (kind.isBrief || kind == .churn ? .zero : .longest))
        }.max() ?? .zero
    }

    /// The first moment at which something is expected.
    private var judgement: Interval {
        expectations.compactMap { ($0["at"] ?? $0[["between", .index(0)]])?.time }.min() ?? root["duration"]?.time
            ?? .zero
    }

    func endings(after failure: Instant?) -> [Edit] {
        let duration = root["duration"]?.time ?? .zero
        let next = failure.map { [Interval.seconds($0.sinceStart.wholeSeconds + 1)] } ?? []
        return (next + [duration / 8, duration / 2].map { $0.rounded(toDigits: 2) }).filter {
            $0 < duration && $0 >= .seconds(1)
        }.map { end in
            { document in
                document.root[["duration"]] = document.root.time(end)
                document.steps = document.steps.filter { document.start(of: $0) <= end }
            }
        }
    }

    /// Moves all that comes after a pause forward, by whole seconds so that round times stay round.
    var gapClosings: [Edit] {
        let moments = moments
        let marks = ([.zero] + moments.map(\.time)).distinct.sorted()
        return zip(marks, marks.dropFirst()).flatMap { earlier, later in
            let gap = (later - earlier).wholeSeconds
            return [gap - 1, gap / 2, gap / 4].filter { $0 > 0 }.distinct.map { seconds -> Edit in
                { document in
                    for (path, time) in moments where time >= later {
                        document.root[path] = document.root.time(time - .seconds(seconds))
                    }
                }
            }
        }
    }

    var roundings: [Edit] {
        let spans = times { $0.count == 3 && ["for", "after", "over", "every"].contains($0[2]) }
        return (moments + spans).flatMap { path, time -> [Edit] in
            let coarse = time.rounded(toDigits: 1)
            let above = coarse + Interval(nanoseconds: Int("1" + String(coarse.nanoseconds).dropFirst()) ?? 0)
            let choices = [
                .seconds(1), (time / 2).rounded(toDigits: 1), coarse, above, time.rounded(toDigits: 2),
                time.rounded(toDigits: 3),
            ]
            // Each is simpler by one order, so rounding comes to an end.
            let simpler = choices.filter {
                $0 >= .milliseconds(1) && $0 <= time + time / 4 && ($0.digits, $0) < (time.digits, time)
                    && ($0 >= .seconds(1) || time < .seconds(1))
            }
            let atOnce = path.last == "at" && path[0] == "timeline" ? [Self.setting(path, to: nil)] : []
            return atOnce + simpler.distinct.map { Self.setting(path, to: root.time($0)) }
        }
    }

    private func times(where isMeant: (YAMLNode.Path) -> Bool) -> [(path: YAMLNode.Path, time: Interval)] {
        root.paths.filter { ["duration", "timeline", "expect"].contains($0[0]) && isMeant($0) }.compactMap { path in
            root[path]?.time.map { (path, $0) }
        }
    }
}

extension Interval {
    /// The significant ones.
    fileprivate var digits: Int { String(nanoseconds).reversed().drop { $0 == "0" }.count }
}
