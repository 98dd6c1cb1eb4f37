import Glibc
import SquallCore
import SquallReport
import SquallRunner
import SquallWorkers

/// `--slurm`: has a cluster run the shards of a command, sees that none stays lost, and merges them.
struct Slurm {
    static let option: Option = Option(
        name: "--slurm", value: "N", help: "Run N shards as a job array on Slurm, and merge them")

    static var folderName: String { "shards" }

    private static var attempts: Int { 3 }
    /// How long a controller may be out of reach, as while it restarts.
    private static var patience: Duration { .seconds(300) }
    private static var scriptName: String { "job.sh" }
    private static var ticketName: String { ".submitted" }
    private static var remains: String { "the same command takes up what is finished" }

    private let work: Work
    private let arguments: Arguments
    private let count: Int
    private let cores: Int
    private let folder: OutputFolder
    private let progress: Progress = Progress(total: 1)

    /// Nil without the option.
    init?(_ work: Work?, _ arguments: Arguments, in output: OutputFolder) throws {
        guard let work, let count = try Self.count(arguments) else { return nil }
        let path = (output.path.real ?? output.path).appending(Self.folderName).text
        guard !path.unicodeScalars.contains("\\") else {
            throw UsageError("Slurm cannot name logs in a folder with a backslash; choose another --out")
        }
        (self.work, self.arguments, self.count, cores) = (
            work, arguments, count, try arguments.count(WorkerPool.jobs) ?? 1
        )
        // Through a link, the tasks and their logs would write elsewhere.
        let places = [path] + (1...count).flatMap { ["\(path)/\($0)", "\(path)/\($0).log"] }
        if let link = places.first(where: Disk.isLink) { throw FileError.inTheWay(link, "it is a link") }
        folder = try OutputFolder(path, claiming: [Self.scriptName, Self.ticketName])
    }

    /// The number of shards, or nil without the option.
    static func count(_ arguments: Arguments) throws(UsageError) -> Int? {
        let count = try arguments.value(option, "a number of shards from 1 to 10000") {
            Int($0).flatMap { (1...10_000).contains($0) ? $0 : nil }
        }
        guard count == nil || !arguments.has(Shard.option()) else {
            throw UsageError("--slurm gives out the shards; leave out --shard")
        }
        return count
    }

    /// Those of an earlier array, with their logs, unless it is yet to be merged.
    static func removeShards(in output: OutputFolder) throws {
        let shards = output.path.appending(folderName)
        guard !Disk.exists(shards.appending(ticketName).text) else { return }
        try remove(shards, markedBy: scriptName) {
            for task in try Disk.names(in: shards.text) where Int(task) != nil {
                try remove(shards.appending(task), markedBy: FinishedShard.receiptName) {}
            }
        }
    }

    /// Without the `mark`, the folder holds a result that a user put there with `--out`.
    private static func remove(_ path: FilePath, markedBy mark: String, first: () throws -> Void) throws {
        try FolderLock.ifFree(path.text) {
            let folder = try OutputFolder(path.text, claiming: [])
            guard try folder.owns(mark) else { return }
            try first()
            try folder.setAside { _ in false }
            try folder.settle()
            rmdir(path.text)
        }
    }

    func carryOut() throws -> ExitStatus {
        Signals.watch()
        // A log that is there before any array is the user's.
        let isResumed = Disk.exists(ticket)
        let logs = (1...count).map { "\($0).log" }.filter { isResumed || !Disk.exists(folder.path.appending($0).text) }
        try takeUpEarlierArray()
        try folder.write(Bytes(script), to: Self.scriptName)
        var lost = unfinished
        for attempt in 1...Self.attempts where !lost.isEmpty {
            try follow(submit(lost, isRetry: attempt > 1))
            lost = unfinished
        }
        if let first = lost.first {
            throw UsageError(
                "\(names(of: lost)) did not finish in \(Self.attempts) attempts: \(fault(of: first) ?? ""); "
                    + "see '\(place(of: first)).log'")
        }
        let status = try MergeCommand.merge((1...count).map(place), arguments)
        for log in logs { try folder.adopt(log) }
        unlink(ticket)
        return status
    }

    private var ticket: String { folder.path.appending(Self.ticketName).text }
    private var key: String { Fingerprint("\(Executable.stamp) \(count) \(work.json.encoded())").hex }
    private var unfinished: [Int] { (1...count).filter { fault(of: $0) != nil } }

    /// Tasks count from 1, as users count shards.
    private func place(of task: Int) -> String { folder.path.appending(String(task)).text }

    private func names(of tasks: [Int]) -> String {
        (tasks.count == 1 ? "shard " : "shards ") + tasks.map(String.init).joined(separator: ", ")
    }

    private func fault(of task: Int) -> String? {
        do { return try FinishedShard(place(of: task)).work.difference(from: work) } catch { return "\(error)" }
    }

    /// An array outlives a login that ends. What it finishes is kept only for the very same work.
    private func takeUpEarlierArray() throws {
        if Disk.exists(ticket) {
            let earlier = try SlurmTicket(reading: ticket)
            let array = earlier.array
            if earlier.key == key {
                Terminal.output.write(["Taking up job \(array.id)"])
                return try follow(array)
            }
            guard try array.states().isEmpty else {
                throw UsageError(
                    "job \(array.id) is still writing to '\(folder.path.text)'; scancel it, or choose another --out")
            }
        }
        for task in 1...count where (try? FinishedShard(place(of: task))) != nil {
            unlink(FilePath(place(of: task)).appending(FinishedShard.receiptName).text)
        }
    }

    /// The words of a task for a shell. One that holds a secret is a variable there, which reaches it through `sbatch`.
    private var handover: (words: [String], variables: [String]) {
        var variables: [String] = []
        let words = zip(Work.words(of: arguments), work.arguments).map { word, shown in
            guard word != shown else { return word.shellQuoted }
            let name = "SQUALL_ARGUMENT_\(variables.count + 1)"
            variables.append("\(name)=\(word)")
            return "\"${\(name):?}\""
        }
        return (words, variables)
    }

    /// `sbatch` reads directives only up to the first command, and all that a user wrote is quoted after that.
    private var script: String {
        let (directory, program) = (FilePath(".").real?.text ?? ".", FilePath(Executable.link).real?.text ?? "squall")
        return """
            #!/bin/sh
            cd \(directory.shellQuoted) || exit 2
            exec \([program, work.command].shellLine) --jobs \(cores) --shard "$SLURM_ARRAY_TASK_ID/\(count)" \\
                --out \(folder.path.text.shellQuoted)/"$SLURM_ARRAY_TASK_ID" \(handover.words.joined(separator: " "))

            """
    }

    private func submit(_ tasks: [Int], isRetry: Bool) throws -> JobArray {
        try Signals.check(leaving: Self.remains)
        let logs = folder.path.text.unicodeScalars.map { $0 == "%" ? "%%" : String($0) }.joined() + "/%a.log"
        let indices = tasks.count == count ? "1-\(count)" : tasks.map(String.init).joined(separator: ",")
        let variables = handover.variables
        let needsEnvironment = !variables.isEmpty || arguments.has(Suite.setFromEnvironment)
        let array = try JobArray.submit(
            folder.path.appending(Self.scriptName).text,
            options: [
                "--job-name=squall-\(work.command)", "--array=\(indices)", "--cpus-per-task=\(cores)",
                "--output=\(logs)",
                "--open-mode=append",
            ] + (needsEnvironment ? ["--export=ALL"] : []), variables: variables)
        try folder.write(JSONReport.encode(SlurmTicket(key: key, array: array).json), to: Self.ticketName)
        let what = isRetry ? "Lost \(names(of: tasks)); submitted again" : "Submitted \(tasks.count.of("shard"))"
        Terminal.output.write(["\(what) as job \(array.id)"])
        return array
    }

    /// Until none of its tasks is queued or running. It asks less and less often, to spare the controller.
    private func follow(_ array: JobArray) throws {
        defer { progress.clear() }
        var (pause, lastAnswer): (Duration, ContinuousClock.Instant) = (.milliseconds(250), .now)
        while true {
            do {
                let states = try array.states()
                guard !states.isEmpty else { return }
                let counts = states.distinct.map { state in "\(states.count { $0 == state }) \(state)" }
                progress.show("job \(array.id): \(counts.joined(separator: ", "))")
                lastAnswer = .now
            } catch is UsageError where .now - lastAnswer < Self.patience {
                progress.show("job \(array.id): Slurm does not answer")
            }
            let next = ContinuousClock.now + pause
            while .now < next, !Signals.hasCome { usleep(50_000) }
            if Signals.hasCome {
                if Signals.wasAskedToStop { try array.cancel() }
                let fate = Signals.wasAskedToStop ? "is cancelled" : "runs on"
                try Signals.check(leaving: "job \(array.id) \(fate), and \(Self.remains)")
            }
            pause = min(pause * 1.25, .seconds(15))
        }
    }
}
