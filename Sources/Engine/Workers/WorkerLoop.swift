import Glibc
import SquallCodecs
import SquallCore
import SquallModel
import SquallRunner
import SquallScenario

/// What a worker does, until its input ends.
package enum WorkerLoop {
    private struct Orphaned: Error {}

    /// The command that starts one, which is not for users.
    package static let name: String = "--worker"
    /// Tells answers from whatever else the process may write.
    static let mark: Unicode.Scalar = "\u{1e}"

    /// The status with which it says that it has used up the memory.
    package static let outOfMemory: Int32 = ENOMEM

    /// Returns false if a request came with no scenario.
    package static func run(_ protocols: [ProtocolDescription]) -> Bool {
        // A trap is expected here, and a core file for each would fill the disk.
        var none = rlimit()
        setrlimit(Int32(RLIMIT_CORE.rawValue), &none)
        var document: ScenarioDocument?
        var latest: Scenario?
        let parent = getppid()
        while let line = readLine(), let json = try? JSON(parsing: Bytes(line)) {
            let request = RunRequest(json)
            var told: Set<String> = []
            do {
                if let text = request.text {
                    document = try ScenarioDocument(
                        text: text, files: request.files ?? document?.files ?? [:], secrets: request.secrets)
                    latest = nil
                }
                guard let document else { return false }
                // All are read first, since a run drives the reader's code out of the cache. Null says that they are.
                let scenarios = ([request.seed] + request.following).map { seed in
                    let scenario = seed.flatMap { latest?.reseeded($0) } ?? document.scenario(seed: seed, protocols)
                    latest = scenario
                    return scenario
                }
                if scenarios.count > 1 { answer(.null) }
                for scenario in scenarios {
                    var runResult = try perform(request, scenario, for: parent)
                    runResult.reached.removeAll { !told.insert($0).inserted }
                    answer(runResult.json)
                }
            } catch let diagnostic as Diagnostic {
                for _ in 0...request.following.count { answer(RunResult(Symptom(.invalid, diagnostic.message)).json) }
            } catch {
                answer(JSON("\(error)"))
            }
        }
        return true
    }

    private static func answer(_ json: JSON) {
        ("\n\(String(mark))\(json.encoded())\n" as Bytes).write(to: STDOUT_FILENO)
    }

    private static func perform(_ request: RunRequest, _ scenario: Scenario, for parent: pid_t) throws -> RunResult {
        // Setting up and summing up are one slice of work each, however many nodes there are.
        let patience = request.patience + .microseconds(50 * (scenario.plan?.topology.directory.count ?? 0))
        defer { setAlarm(after: .zero) }
        func progress() throws {
            setAlarm(after: patience)
            if getppid() != parent { throw Orphaned() }
        }
        try progress()
        guard let (path, id, rule) = request.artifacts, let plan = scenario.plan else {
            return try RunResult(scenario, yielding: request.yield, workLimit: request.workLimit, progress: progress)
        }
        var runResult = RunResult()
        let folder = try OutputFolder(path, claiming: RunFiles(id: id, plan).paths)
        runResult.story = try RunArtifacts(of: plan, about: nil, rule: rule, in: folder, as: id) { _ in try progress() }
            .entries
        return runResult
    }

    /// By CPU time, so that a busy machine finds no hangs. Its signal ends the process.
    private static func setAlarm(after time: Interval) {
        let value = timeval(tv_sec: time.wholeSeconds, tv_usec: time.nanoseconds % 1_000_000_000 / 1000)
        var timer = itimerval(it_interval: timeval(), it_value: value)
        setitimer(Int32(ITIMER_PROF.rawValue), &timer, nil)
    }
}
