import SquallCalibrate
import SquallCore
import SquallModel
import SquallRunner
import SquallWorkers
import TestSupport
import Testing

/// The fit, with a simulated server of known costs in the real one's place.
struct CalibrationTests {
    struct Silent: Supervisor {
        func show(progress: @autoclosure () -> String) {}
        func warn(_ message: String) {}
        func checkForInterruption() {}
    }

    func broadcasts(cores: Int = 1, size: String = "100B", pace: String = "every: 125ms") throws -> Load {
        let nodes =
            "hub: {role: server, cpu: {cores: \(cores)}}, api: {role: backend}, user: {role: client, count: 4, link: 3g}"
        let steps = [
            "who: user, do: connect", "who: user, do: subscribe, channel: news", "at: 2s, who: hub, do: crash",
            "at: 1s, \(pace), who: api, do: publish, channel: news, event: e, size: \(size)",
        ]
        let plan = try #require(try load(sketch("eventflit", nodes, for: "3s", steps, expect: [])).plan)
        return try Load(plan, name: "size=\(size)", server: NodeID(0))
    }

    func calibrate(_ loads: [Load], against truth: [Costs.Term: Double]) throws -> Calibration {
        var costs = Costs()
        for (term, seconds) in truth { costs[term] = seconds }
        let calibrator = Calibrator(under: Silent()) { plan, listeners in
            var plan = plan
            plan.topology.equip(group: 0, with: costs.cpu(cores: loads[0].cores), link: costs.link)
            return Run.outcome(of: plan, listeners: listeners) { _ in }
        }
        return try calibrator.calibrate(with: loads)
    }

    func expect(_ calibration: Calibration, toFind truth: [Costs.Term: Double]) {
        #expect(calibration.error < 0.02)
        for (term, seconds) in truth { #expect(abs(calibration.costs[term] / seconds - 1) < 0.1, "\(term)") }
    }

    @Test(arguments: [1, 2]) func oneLoadShowsAllButTheCostOfBytes(cores: Int) throws {
        let truth: [Costs.Term: Double] = [.perMessage: 3e-3, .perSend: 1e-3, .perAccept: 5e-3, .delay: 4e-3]
        let calibration = try calibrate([broadcasts(cores: cores)], against: truth)
        expect(calibration, toFind: truth)
        #expect(calibration.unfitted == [.perByte])
        // Eight publishes a second, each of one message and five writes.
        #expect(abs(calibration.rows[0].utilization * Double(cores) / (8 * 8e-3) - 1) < 0.1)
    }

    @Test func twoSizesShowTheCostOfBytes() throws {
        let truth: [Costs.Term: Double] = [.perMessage: 2e-3, .perSend: 500e-6, .perByte: 700e-9]
        let calibration = try calibrate([broadcasts(), broadcasts(size: "1kB")], against: truth)
        expect(calibration, toFind: truth)
    }

    @Test(arguments: [(0.11, "busy"), (0.5, "completed")]) func overloadIsRefused(work: Double, word: String) throws {
        let load = try broadcasts()
        let failure = #expect(throws: Calibrator.Failure.self) { try calibrate([load], against: [.perMessage: work]) }
        #expect(failure?.message.contains(word) == true)
    }

    @Test func aLoadMustRepeatAndGiveEnoughSamples() throws {
        #expect(throws: UsageError.self) { try broadcasts(pace: "burst: 50") }
        let sparse = try broadcasts(pace: "every: 1s")
        #expect(throws: UsageError.self) { try calibrate([sparse], against: [:]) }
    }
}
