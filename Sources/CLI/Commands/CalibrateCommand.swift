import SquallCalibrate
import SquallCore
import SquallModel
import SquallRunner
import SquallSweep

/// `squall calibrate`
enum CalibrateCommand {
    static let command: Command = Command(
        name: "calibrate", summary: "Drive a real server at modest loads, and fit a cpu that behaves like it",
        operands: "FILE --target NODE=HOST:PORT",
        note: "The scenario's repeated steps are the load. Keep it under half of what the server can take.",
        options: [Grid.vary, Suite.seed, Suite.set, Suite.setFromEnvironment] + WiringOptions.ofTargets,
        perform: perform)

    private static func perform(_ arguments: Arguments, protocols: [ProtocolDescription]) throws -> ExitStatus {
        guard arguments.all(WiringOptions.target).count == 1 else {
            throw UsageError("calibrate measures one real server; name it with --target NODE=HOST:PORT")
        }
        // The file's own grid is for sweeps, which go on to overload.
        let loaded = try LoadedExperiment(arguments, of: command, protocols: protocols) { scenario throws(UsageError) in
            arguments.has(Grid.vary) ? try Grid(arguments, for: scenario) : Grid()
        }
        guard let loaded else { return .badInput }
        let (experiment, targets) = (loaded.experiment, try Targets(arguments, for: loaded))
        let loads = try (0..<experiment.grid.combinationCount).map { point in
            let plan = try experiment.plan(ofPoint: point, seed: experiment.firstSeed)
            let name = experiment.maskedGrid.coordinates(ofPoint: point).label
            return try Load(plan, name: name, server: try targets.wiring(for: plan).targets[0].node)
        }

        Signals.watch()
        let progress = Progress(total: 1)
        let supervisor = TerminalSupervisor(progress: progress, remains: "nothing was fitted")
        do {
            defer { progress.clear() }
            let calibration = try Calibrator(under: supervisor, drive: targets.outcome).calibrate(with: loads)
            progress.clear()
            Terminal.output.write(CalibrationSummary(calibration).lines)
            return calibration.fitsWell ? .passed : .failed
        } catch let failure as Calibrator.Failure {
            Terminal.fail(failure.message)
            return .failed
        }
    }
}
