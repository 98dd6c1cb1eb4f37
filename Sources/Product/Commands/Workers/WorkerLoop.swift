import Glibc
import SquallCore
import SquallKit
import SquallScenario
import SquallWire

/// What a worker does, until its input ends.
enum WorkerLoop {
    private struct Orphaned: Error {}

    /// The command that starts one, which is not for users.
    static let name: String = "--worker"
    /// Tells answers from whatever else the process may write.
    static let mark: Unicode.Scalar = "\u{1e}"

    /// The status with which it says that it has used up the memory.
    static let outOfMemory: Int32 = ENOMEM

    static func run(_ protocols: [ProtocolDescription]) -> ExitStatus {
        // A trap is expected here, and a core file for each would fill the disk.
        var none = rlimit()
        setrlimit(Int32(RLIMIT_CORE.rawValue), &none)
        var manuscript: Manuscript?
        var latest: Scenario?
        let parent = getppid()
        while let line = readLine(), let json = try? JSON(parsing: Bytes(line)) {
            let errand = Errand(json)
            var told: Set<String> = []
            do {
                if let text = errand.text {
                    manuscript = try Manuscript(
                        text: text, files: errand.files ?? manuscript?.files ?? [:], secrets: errand.secrets)
                    latest = nil
                }
                guard let manuscript else { return .badInput }
                // All are read first, since a run drives the reader's code out of the cache. Null says that they are.
                let scenarios = ([errand.seed] + errand.following).map { seed in
                    let scenario = seed.flatMap { latest?.reseeded($0) } ?? manuscript.scenario(seed: seed, protocols)
                    latest = scenario
                    return scenario
                }
                if scenarios.count > 1 { answer(.null) }
                for scenario in scenarios {
                    var trial = try perform(errand, scenario, for: parent)
                    trial.reached.removeAll { !told.insert($0).inserted }
                    answer(trial.json)
                }
            } catch let diagnostic as Diagnostic {
                for _ in 0...errand.following.count { answer(Trial(Symptom(.invalid, diagnostic.message)).json) }
            } catch {
                answer(JSON("\(error)"))
            }
        }
        return .passed
    }

    private static func answer(_ json: JSON) {
        ("\n\(String(mark))\(json.encoded())\n" as Bytes).write(to: STDOUT_FILENO)
    }

    private static func perform(_ errand: Errand, _ scenario: Scenario, for parent: pid_t) throws -> Trial {
        // Setting up and summing up are one slice of work each, however many nodes there are.
        let patience = errand.patience + .microseconds(50 * (scenario.plan?.topology.directory.count ?? 0))
        defer { setAlarm(after: .zero) }
        func progress() throws {
            setAlarm(after: patience)
            if getppid() != parent { throw Orphaned() }
        }
        try progress()
        guard let (path, id, rule) = errand.exhibit, let plan = scenario.plan else {
            return try Trial(scenario, yielding: errand.yield, workLimit: errand.workLimit, progress: progress)
        }
        var trial = Trial()
        let folder = try OutputFolder(path, claiming: RunFiles(id: id, plan).paths)
        trial.story = try Exhibit(of: plan, about: nil, rule: rule, in: folder, as: id) { _ in try progress() }.entries
        return trial
    }

    /// By CPU time, so that a busy machine finds no hangs. Its signal ends the process.
    private static func setAlarm(after time: Interval) {
        let value = timeval(tv_sec: time.wholeSeconds, tv_usec: time.nanoseconds % 1_000_000_000 / 1000)
        var timer = itimerval(it_interval: timeval(), it_value: value)
        setitimer(Int32(ITIMER_PROF.rawValue), &timer, nil)
    }
}
