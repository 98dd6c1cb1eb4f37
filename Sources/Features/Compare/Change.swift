import SquallCore
import SquallReport

/// How far a metric may move, either way.
package enum Tolerance: Sendable {
    /// Of its earlier value.
    case share(Double)
    case amount(Double)

    func amount(from earlier: Double) -> Double {
        switch self {
        case .share(let share): share * earlier.magnitude
        case .amount(let amount): amount
        }
    }
}

/// How one metric differs between two results.
struct Change: Sendable {
    enum Evidence: Sendable {
        case real, noise
        /// One seed, or a value that is missing or infinite, gives no interval.
        case untested
    }

    let result: ComparedResult
    let column: Sweep.Column
    let before: Estimate?
    let after: Estimate?
    let difference: Estimate?
    var evidence: Evidence = .untested

    /// Nil if the metric is just as it was.
    init?(in column: Sweep.Column, from old: ComparedResult, to new: ComparedResult) {
        let (earlier, later) = (old.samples(of: column.name), new.samples(of: column.name))
        (result, self.column) = (new, column)
        (before, after) = (Estimate(earlier.map(\.value)), Estimate(later.map(\.value)))
        guard before?.mean != after?.mean else { return nil }
        guard let before, let after, before.mean.isFinite, after.mean.isFinite else {
            difference = nil
            return
        }
        // What a seed does to both results cancels out in its own difference.
        let isPaired = earlier.map(\.seed) == later.map(\.seed)
        difference =
            isPaired ? Estimate(zip(later, earlier).map { $0.value - $1.value }) : Estimate(after, minus: before)
    }

    func exceeds(_ tolerance: Tolerance) -> Bool {
        guard let before, let difference else { return true }
        // Rounding must not push a change of exactly the tolerance past it.
        return difference.mean.magnitude > tolerance.amount(from: before.mean) * (1 + 1e-9)
    }

    /// The earlier value, the later one, and the difference.
    var figures: [String] {
        let ends = [before, after].map { $0.map { column.unit.roughText(for: $0.mean) } ?? "none" }
        guard let before, let difference else { return ends + [""] }
        let sign = difference.mean > 0 ? "+" : ""
        let share =
            before.mean == 0 ? "" : " (\(sign)\((100 * difference.mean / before.mean.magnitude).text(decimals: 1))%)"
        return ends + [sign + difference.text(in: column.unit) + share]
    }
}
