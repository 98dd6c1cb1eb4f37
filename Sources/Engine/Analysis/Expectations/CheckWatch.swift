import SquallCore
import SquallModel

/// Judges a `METRIC OP VALUE`: once, or throughout a window if it is about a level.
struct CheckWatch {
    private let expectation: Expectation
    private let check: Check
    let tally: Int
    /// The moments at whose end the check must hold.
    private(set) var moments: Range<Instant>
    /// Those of a check on `unrecovered`, which waits for the end of the run since an outage may come to light late.
    private var pastMoments: Range<Instant>?
    private(set) var verdict: Verdict?
    private(set) var warning: Diagnostic?

    init(_ expectation: Expectation, check: Check, end: Instant, meter: inout Meter) {
        self.expectation = expectation
        self.check = check
        var scope = Scope(who: expectation.who)
        switch expectation.period {
        case .wholeRun:
            moments = end..<end.next
        case .at(let time):
            moments = time..<time.next
        case .between(let window):
            scope.window = window
            // What was published in the window may be delivered long after it.
            moments = check.metrics.contains(where: \.isLevel) ? window.clamped(to: .start..<end.next) : end..<end.next
        }
        tally = meter.track(scope, for: check.metrics)
        guard check.metrics == [.level(.unrecovered)], moments != end..<end.next else { return }
        meter.keepOutages(in: tally)
        pastMoments = moments
        moments = end..<end.next
    }

    /// Whether only a change in connections can change how it stands.
    var isOfConnections: Bool { check.metrics == [.level(.connected)] }

    /// With how its figure stood as the run went on.
    func verdict(history: [Double?]) -> Verdict? {
        var verdict = verdict
        verdict?.figures?.history = history
        return verdict
    }

    /// Judges what is still open when the run is stopped before its duration.
    mutating func conclude(at meter: borrowing Meter, _ rules: inout RuleLog, end: Instant) {
        moments = end..<end.next
        look(at: meter, &rules, during: moments)
    }

    /// Looks at the meter, which has stood as it does now throughout `quiet`, and returns whether it need look no more.
    mutating func isOver(after quiet: Range<Instant>, _ meter: borrowing Meter, _ rules: inout RuleLog) -> Bool {
        if moments.overlaps(quiet) { look(at: meter, &rules, during: quiet) }
        return verdict != nil || moments.upperBound <= quiet.upperBound
    }

    private mutating func look(at meter: borrowing Meter, _ rules: inout RuleLog, during quiet: Range<Instant>) {
        guard verdict == nil else { return }
        guard pastMoments == nil else { return lookBack(at: meter, &rules, from: moments.lowerBound) }
        let time = max(quiet.lowerBound, moments.lowerBound)
        judge(meter.value(of: check.metric, in: tally, at: time), during: quiet, meter, &rules)
    }

    private mutating func lookBack(at meter: borrowing Meter, _ rules: inout RuleLog, from end: Instant) {
        guard let past = pastMoments, past.lowerBound <= end else { return }
        moments = past.clamped(to: .start..<end.next)
        let history = meter.outageHistory(in: tally)
        var index = history.partitionPoint { $0.time > past.lowerBound } - 1
        while verdict == nil, index < history.count {
            let period = history[index].time..<(index + 1 < history.count ? history[index + 1].time : .never)
            if moments.overlaps(period) { judge(Double(history[index].count), during: period, meter, &rules) }
            index += 1
        }
    }

    /// `left` is the metric's value throughout `quiet`.
    private mutating func judge(
        _ left: Double?, during quiet: Range<Instant>, _ meter: borrowing Meter, _ rules: inout RuleLog
    ) {
        let time = max(quiet.lowerBound, moments.lowerBound)
        let right: Double? =
            switch check.operand {
            case .constant(let limit): limit
            case .metric(let metric): meter.value(of: metric, in: tally, at: time)
            }
        let holds = left.flatMap { left in right.map { check.comparison.holds(left, $0) } } ?? false
        guard !holds || quiet.upperBound >= moments.upperBound else { return }

        for metric in check.metrics {
            guard
                let reason = meter.whyUnknown(metric, in: tally)
                    ?? rules.caveat(about: metric, among: expectation.who)?.whyUnknown
            else { continue }
            verdict = Verdict(expectation, seen: "\(metric.name) is unknown: \(reason)", passed: false)
            return
        }
        var seen = zip(check.metrics, [left, right]).map { metric, value in
            value.map { "\(metric.name) = \(metric.text(for: $0))" } ?? "\(metric.name) has no samples"
        }.joined(separator: ", ")
        if !holds, moments.lowerBound.next < moments.upperBound {
            seen += " at \(time)"
        }
        if !holds, check.metric == .total(.missed) || check.metric == .deliveryRatio {
            let recent = meter.missed(in: tally, since: moments.lowerBound + .seconds(-1))
            if recent > 0 { seen += " (\(recent) published within the last second may be in flight)" }
        }
        let lead = holds ? nil : meter.lead(for: check.metric, in: tally, at: time)
        verdict = Verdict(expectation, seen: seen, passed: holds, lead: lead)
        verdict?.figures = Verdict.Figures(value: left, limit: right, of: check, in: expectation)
        guard holds, !isClaimOfQuiet else { return }
        let reasons = check.metrics.map {
            meter.whyEmpty($0, in: tally) ?? rules.caveat(about: $0, among: expectation.who)?.whyEmpty
        }
        // Between two metrics, an empty one matters only if the other is zero too.
        if let reason = reasons.compactMap({ $0 }).first, check.metrics.count == 1 || left == right {
            warning = Diagnostic(.warning, "this check covered nothing: \(reason)", at: expectation.position)
        }
    }

    /// Whether it says that nothing was tried, as `calls == 0` does.
    private var isClaimOfQuiet: Bool {
        let efforts: [Metric.Counter] = [.published, .calls, .connectAttempts, .packets, .bytes]
        return check.comparison == .equal && check.metrics.count == 1
            && efforts.map(Metric.total).contains(check.metric)
    }
}
