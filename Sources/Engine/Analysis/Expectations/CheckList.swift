import SquallCore
import SquallModel

/// The checks of a run. It has each look at the meter only when that could decide it.
struct CheckList: ~Copyable {
    private(set) var watches: Table<CheckWatch> = Table()
    /// A time that has passed, if some check is under way.
    private(set) var nextDue: Instant = .start
    /// By the next moment at which each must look, whatever has changed.
    private var appointments: TimerHeap<Int> = TimerHeap()
    /// Those under way that look at every instant.
    private var polling: [Int] = []
    /// Those under way that look only when the connections of their population have changed, by that population.
    private var waiting: NumberMap<[Int]> = NumberMap()

    var warnings: [Diagnostic] { watches.indices.compactMap { watches[$0].warning } }

    /// Returns the index of its watch.
    mutating func expect(_ expectation: Expectation, check: Check, end: Instant, meter: inout Meter) -> Int {
        let watch = CheckWatch(expectation, check: check, end: end, meter: &meter)
        if !watch.moments.isEmpty { appointments.add(watches.count, at: watch.moments.lowerBound) }
        watches.append(watch)
        return watches.count - 1
    }

    /// The meter has stood as it does now throughout `quiet`.
    mutating func look(at meter: inout Meter, _ rules: inout RuleLog, during quiet: Range<Instant>) {
        for population in meter.takeReconnectedPopulations() {
            guard var indices = waiting.remove(population) else { continue }
            indices.removeAll { watches[$0].isOver(after: quiet, meter, &rules) }
            if !indices.isEmpty { waiting.set(indices, for: population) }
        }
        polling.removeAll { watches[$0].isOver(after: quiet, meter, &rules) }
        while appointments.nextDue < quiet.upperBound {
            let index = appointments.removeFirst().task
            if !watches[index].isOver(after: quiet, meter, &rules) { keepLooking(index, meter) }
        }
        nextDue = polling.isEmpty && waiting.isEmpty ? appointments.nextDue : .start
    }

    /// Judges what is still open when the run is stopped before its duration.
    mutating func conclude(at meter: borrowing Meter, _ rules: inout RuleLog, end: Instant) {
        for index in watches.indices { watches[index].conclude(at: meter, &rules, end: end) }
    }

    private mutating func keepLooking(_ index: Int, _ meter: borrowing Meter) {
        guard watches[index].isOfConnections else { return polling.append(index) }
        waiting.update(meter.tallies[watches[index].tally].population, default: []) { $0.append(index) }
        appointments.add(index, at: watches[index].moments.upperBound + Interval(nanoseconds: -1))
    }
}
