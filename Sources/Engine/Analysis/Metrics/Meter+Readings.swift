import SquallCore
import SquallModel

/// The metrics as they stand now.
extension Meter {
    typealias Accounts = (owed: Int, missed: Int, missedPeak: Int, ratio: Double)

    /// Every metric that has a value, for a report. With nothing owed there is no delivery ratio.
    func values(of metrics: [Metric], in tally: Int, at time: Instant) -> [Metric: Double] {
        let accounts = accounts(in: tally)
        var values: [Metric: Double] = Dictionary(minimumCapacity: metrics.count)
        for metric in metrics where metric != .deliveryRatio || accounts.owed > 0 {
            values[metric] = value(of: metric, in: tally, at: time, accounts: accounts)
        }
        return values
    }

    /// Those that have samples, and that the run can know.
    func histograms(in tally: Int) -> [Metric.Distribution: Histogram] {
        Dictionary(uniqueKeysWithValues: Metric.Distribution.allCases.map { ($0, histogram(of: $0, in: tally)) })
            .filter { !$0.value.isEmpty && whyUnknown(.statistic($0.key, .max), in: tally) == nil }
    }

    func histogram(of distribution: Metric.Distribution, in tally: Int) -> Histogram {
        switch distribution {
        case .latency: return tallies[tally].latency
        case .callLatency: return tallies[tally].callLatency
        case .recovery:
            var recovery = tallies[tally].recovery
            recovery.endless = openOutages(in: tally, where: \.isOut)
            return recovery
        case .detection:
            var detection = tallies[tally].detection
            detection.endless = openOutages(in: tally, where: \.isUnaware)
            return detection
        }
    }

    /// Nil for a statistic of no samples.
    func value(of metric: Metric, in tally: Int, at time: Instant) -> Double? {
        // Most checks find nothing missed, which shows without a visit to every publish.
        if metric == .total(.missed) || metric == .deliveryRatio, !isAnyOwed(in: tally, stillOpen: true) {
            return metric == .deliveryRatio ? 1 : 0
        }
        return value(of: metric, in: tally, at: time, accounts: accounts(in: tally))
    }

    func isAnyOwed(in tally: Int, stillOpen: Bool) -> Bool {
        guard tallies[populationOf: tally].finalAccounts == nil else {
            return stillOpen ? accounts(in: tally).missed > 0 : accounts(in: tally).owed > 0
        }
        let scope = tallies[tally].scope
        return messages.ledger.debt(to: scope.who, publishedIn: scope.window, isOpen: stillOpen) != nil
    }

    /// Drawing up the accounts visits every subscription, so only the metrics that need them do.
    private func value(of metric: Metric, in tally: Int, at time: Instant, accounts: @autoclosure () -> Accounts)
        -> Double?
    {
        switch metric {
        case .total(.missed): Double(accounts().missed)
        case .peak(.missed): Double(accounts().missedPeak)
        case .total(let counter): Double(tallies[tally].counts[counter.rawValue].total)
        case .peak(let counter): Double(tallies[tally].counts[counter.rawValue].peak)
        case .level(.connected): Double(tallies[populationOf: tally].connected)
        case .level(.unrecovered): Double(tallies[populationOf: tally].unrecovered)
        case .level(.members): Double(tallies[populationOf: tally].presence?.members ?? 0)
        case .level(.wrongRosters): Double(tallies[populationOf: tally].presence?.wrongRosters ?? 0)
        case .statistic(let distribution, let statistic): histogram(of: distribution, in: tally).value(of: statistic)
        case .deliveryRatio: accounts().ratio
        case .longestQueue: Double(tallies[tally].longestQueue)
        case .cpuUtilization:
            tallies.busyTime(in: tally).share(
                of: tallies[tally].cores ?? 0, from: tallies[tally].scope.window.lowerBound,
                to: tallies[tally].clamp(time))
        case .own(.sendBuffer) where tallies[tally].sums[Gauge.sendBuffer.key] == nil:
            0
        case .own(let measure):
            (tallies[tally].sums[measure.gauge.key] ?? GaugeSum()).value(
                measure.fold, deliveries: tallies[tally].counts[Metric.Counter.delivered.rawValue].total,
                at: tallies[tally].clamp(time))
        }
    }

    /// Those that the nodes have as clients, or hold as servers.
    func connections(of range: Range<Int>) -> Int {
        var total = 0
        for index in range { total += Int(nodes[index].connections) }
        return total
    }

    func missed(in tally: Int, since start: Instant) -> Int { accounts(in: tally, since: start).missed }

    func accounts(in tally: Int, since start: Instant = .start) -> Accounts {
        let scope = tallies[tally].scope
        var (owed, missed) = (0, 0)
        var missedBySecond: [Int: Int] = [:]
        forEachAccount(in: scope) { account in
            guard account.due >= start else { return }
            owed += account.owed
            missed += account.missed
            if account.missed > 0 { missedBySecond[account.due.sinceStart.wholeSeconds, default: 0] += account.missed }
        }
        return (owed, missed, missedBySecond.values.max() ?? 0, owed == 0 ? 1 : Double(owed - missed) / Double(owed))
    }

    /// It may leave out publishes that were owed to nobody.
    func forEachAccount(in scope: Scope, _ body: (Ledger.Account) -> Void) {
        guard let index = tallies.population(of: scope.who), let accounts = tallies.populations[index].finalAccounts
        else {
            return messages.ledger.forEachAccount(of: scope.who) { if scope.window.contains($0.due) { body($0) } }
        }
        let first = accounts.partitionPoint { $0.due >= scope.window.lowerBound }
        accounts[first..<accounts.partitionPoint { $0.due >= scope.window.upperBound }].forEach(body)
    }

    /// Each value that `unrecovered` has had, with the time from which it had it. The tally must keep its outages.
    func outageHistory(in tally: Int) -> [(time: Instant, count: Int)] {
        tallies[populationOf: tally].finalOutageHistory ?? outages.history(of: tallies[populationOf: tally])
    }

    private func openOutages(in tally: Int, where condition: (Service) -> Bool) -> Int {
        tallies[populationOf: tally].unrecovered == 0 ? 0 : outages.count(in: tallies[tally].scope, where: condition)
    }
}
