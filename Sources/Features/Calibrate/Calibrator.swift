import SquallCore
import SquallModel
import SquallRunner
import SquallWorkers

/// Plays loads against a real server, one at a time, and fits its costs.
package struct Calibrator {
    /// The server is gone, or did not keep up.
    package struct Failure: Error {
        package let message: String
    }

    /// Makes one run in real time, with the real server in its node's place.
    package typealias Drive = (Plan, [any RunListener]) throws -> Outcome

    /// Percentiles of fewer samples are mostly chance.
    private static var leastSamples: Int { 50 }
    /// Above this, the smallest change in the server's speed changes its queue, and so the fit, a lot.
    private static var highestUtilization: Double { 0.8 }

    private let supervisor: any Supervisor
    private let drive: Drive

    package init(under supervisor: any Supervisor, drive: @escaping Drive) {
        self.supervisor = supervisor
        self.drive = drive
    }

    package func calibrate(with steady: [Load]) throws -> Calibration {
        let loads = try Self.withBursts(steady)
        // The server may have code to compile and caches to fill, so its first run does not count.
        let runs = loads.prefix(1) + loads
        let measured = try runs.enumerated().map { index, run in
            supervisor.show(progress: "run \(index + 1) of \(runs.count) against the server")
            return (load: run.load, real: try measure(run.load, expecting: run.samples))
        }
        let calibration = try Calibration(fitting: Array(measured.dropFirst())) { [supervisor] in
            try supervisor.checkForInterruption()
            supervisor.show(progress: "fitting")
        }
        // Bursts are few, so chance alone may crowd them.
        for row in calibration.rows where !row.load.isInBursts && row.utilization > Self.highestUtilization {
            throw Failure(
                message: "\(row.load.title) keeps the server \(Int(row.utilization * 100))% busy, "
                    + "which is too near overload to fit; lower its rate to under half of that")
        }
        return calibration
    }

    /// Each load and its bursts, with the number of samples that a server gives if it keeps up.
    private static func withBursts(_ steady: [Load]) throws(UsageError) -> [(load: Load, samples: Int)] {
        var loads: [(load: Load, samples: Int)] = []
        for load in steady {
            let samples = [load, load.inBursts].map { (load: $0, samples: $0.timings(with: Costs()).latency.count) }
            guard samples[0].samples >= leastSamples else {
                throw UsageError(
                    "\(load.title) makes \(samples[0].samples) deliveries or calls, and calibrate needs "
                        + "\(leastSamples); check it with squall run, or make it longer")
            }
            loads += samples.filter { $0.samples >= leastSamples }
        }
        return loads
    }

    private func measure(_ load: Load, expecting samples: Int) throws -> Timings {
        let timer = ConnectTimer()
        let outcome = load.plan.secrets.masking(try drive(load.plan, [timer]))
        try supervisor.checkForInterruption()
        if let interruption = outcome.interruption { throw Failure(message: interruption.message) }
        let timings = Timings(outcome, timer)
        guard timings.latency.count * 100 >= samples * 95 else {
            let cause =
                outcome.errors.first.map { "'\($0.node)' had the error \($0.code): \($0.message.prefix(100))" }
                ?? "if it is overloaded, lower the rate, and otherwise check the scenario with squall run --target"
            throw Failure(
                message: "under \(load.title), the server completed \(timings.latency.count) of \(samples) "
                    + "deliveries or calls; \(cause)")
        }
        return timings
    }
}
