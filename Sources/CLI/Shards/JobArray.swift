import SquallCodecs
import SquallCore
import SquallRunner
import SquallWorkers

/// An array of jobs in Slurm's queue, reached through its own commands.
struct JobArray {
    let id: Int
    /// Nil for the local one.
    let cluster: String?

    /// `options` are those of `sbatch`. `variables` are added to the environment that it hands on.
    static func submit(_ script: String, options: [String], variables: [String]) throws -> JobArray {
        let lines = try run(["sbatch", "--parsable"] + options + [script], variables: variables)
        // Warnings may come before the answer, which is `ID` or `ID;CLUSTER`.
        for parts in lines.reversed().map({ $0.split(separator: ";") }) {
            if let id = parts.first.flatMap({ Int($0) }) {
                return JobArray(id: id, cluster: parts.dropFirst().first.map(String.init))
            }
        }
        throw UsageError("sbatch named no job: \(lines.joined(separator: "; "))")
    }

    /// The state of each task that has not ended, such as `running` or `pending (Resources)`.
    func states() throws -> [String] {
        do {
            let lines = try Self.run(
                ["squeue", "--noheader", "--array", "--jobs=\(id)", "--format=task %T (%r)"] + place)
            return lines.filter { $0.hasPrefix("task ") }.map { line in
                let (state, reason) = (line.dropFirst(5).prefix { $0 != " " }, line.dropFirst(5).drop { $0 != " " })
                return state.lowercased() + (state == "PENDING" ? reason : "")
            }
        } catch let error as UsageError where Bytes(error.description).split(at: "Invalid job id") != nil {
            // Slurm forgets a job some minutes after its end.
            return []
        }
    }

    func cancel() throws { try Self.run(["scancel"] + place + [String(id)]) }

    private var place: [String] { cluster.map { ["--clusters=\($0)"] } ?? [] }

    @discardableResult private static func run(_ words: [String], variables: [String] = []) throws -> [String] {
        // A user's defaults for these two could hide the job, or ask a question.
        let environment = ChildProcess.environment.filter { !$0.hasPrefix("SQUEUE_") && !$0.hasPrefix("SCANCEL_") }
        let process = try ChildProcess(words[0], words, environment: variables + environment)
        var output = Bytes()
        while let more = process.read() { output.append(more) }
        let lines = output.text.split(whereSeparator: \.isNewline).map(String.init)
        guard process.wait() == (0, 0) else { throw UsageError("\(words[0]) failed: \(lines.joined(separator: "; "))") }
        return lines
    }
}
