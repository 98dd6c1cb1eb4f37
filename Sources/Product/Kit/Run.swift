import SquallAnalysis
import SquallCore
import SquallSimulator

/// Sees every record of a run, as it happens.
package protocol RunListener: AnyObject {
    /// Asks for the records that only it needs.
    func tap(_ taps: inout Taps)
    func add(_ record: Record, _ symbols: borrowing SymbolTable)
}

/// One run of a plan: wires the timeline to the simulator, and the simulator's records to all who read them.
package struct Run: ~Copyable {
    private let end: Instant
    private let listeners: [any RunListener]
    private var simulator: Simulator
    private var director: Director
    private var analysis: Analysis

    /// `progress` is told the run's time at the start and every few milliseconds of work, and may throw to abandon it.
    package static func outcome(
        of plan: Plan, listeners: [any RunListener] = [], progress: (Instant) throws -> Void
    ) rethrows -> Outcome {
        var taps = Taps()
        taps.triggers = plan.steps.compactMap { $0.trigger?.pattern.type.kind }
        taps.messages = (taps.triggers + plan.expectations.compactMap(\.eventKind)).contains(where: \.describesMessage)
        for listener in listeners { listener.tap(&taps) }

        var run: Run
        do {
            run = Run(plan, try Simulator(plan.topology, seed: plan.seed, taps: taps), listeners)
        } catch {
            var outcome = Outcome()
            outcome.interruption = .invalid(error)
            return outcome
        }
        while true {
            try progress(run.simulator.now)
            do {
                guard try run.proceed() else { return run.finish(interruption: nil) }
            } catch {
                return run.finish(interruption: error)
            }
        }
    }

    private init(_ plan: Plan, _ simulator: consuming Simulator, _ listeners: [any RunListener]) {
        end = plan.end
        self.listeners = listeners
        self.simulator = simulator
        director = Director(plan)
        analysis = Analysis(plan)
    }

    /// Does a slice of the work, and returns false at the end of the run.
    private mutating func proceed() throws(Outcome.Interruption) -> Bool {
        for _ in 0..<256 {
            // Steps go first at their instant, and each is carried out before the next.
            let limit = min(director.nextDue, end.next)
            let hasArrived = try simulator.advance(before: limit)
            if hasArrived && limit <= end { try director.performNext(on: &simulator) }
            try readRecords()
            if hasArrived && limit > end { return false }
        }
        return true
    }

    private mutating func readRecords() throws(Outcome.Interruption) {
        while !simulator.records.isEmpty {
            let record = simulator.records.removeFirst()
            analysis.add(record, simulator.context.symbols)
            for listener in listeners { listener.add(record, simulator.context.symbols) }
            if director.hasTriggers, case .event(let event) = record.body {
                try director.notice(event, from: record.node, on: &simulator)
            }
        }
    }

    private mutating func finish(interruption: Outcome.Interruption?) -> Outcome {
        var outcome = analysis.finish(interruption: interruption)
        if interruption == nil { outcome.warnings += director.warnings }
        return outcome
    }
}
