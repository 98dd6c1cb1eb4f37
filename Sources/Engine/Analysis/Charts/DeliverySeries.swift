import SquallCore

/// What some receivers were owed and what they missed, by the interval in which it was published. Only the end of the
/// run tells what is missed, so this is read from the ledger then.
struct DeliverySeries {
    private(set) var owed: [Double]
    private(set) var missed: [Double]

    /// It has the intervals of `samples`.
    init<Sample>(of scope: Scope, in meter: borrowing Meter, over samples: Samples<Sample>) {
        let count = samples.all.count
        var (owed, missed) = ([Double](repeating: 0, count: count), [Double](repeating: 0, count: count))
        meter.forEachAccount(in: scope) { account in
            let index = min(max(account.due.sinceStart.nanoseconds / samples.interval.nanoseconds, 0), count - 1)
            owed[index] += Double(account.owed)
            missed[index] += Double(account.missed)
        }
        self.owed = owed
        self.missed = missed
    }

    var delivered: [Double] { zip(owed, missed).map { $0 - $1 } }

    var missedSoFar: [Double] { Self.runningTotals(of: missed) }

    /// Nil until something is owed.
    var ratioSoFar: [Double?] {
        zip(Self.runningTotals(of: owed), missedSoFar).map { $0 == 0 ? nil : ($0 - $1) / $0 }
    }

    private static func runningTotals(of values: [Double]) -> [Double] {
        values.reduce(into: []) { $0.append(($0.last ?? 0) + $1) }
    }
}
