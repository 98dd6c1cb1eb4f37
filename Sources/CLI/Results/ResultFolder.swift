import Glibc
import SquallCore
import SquallExplore
import SquallRunner
import SquallSweep
import SquallWorkers
import Synchronization

/// `--out` over the life of a command. What the command reads stays, and so does all that is not Squall's.
enum ResultFolder {
    /// What a command does with the result that it finds there.
    enum Policy {
        case unused
        /// It leaves its own result, or none if it fails to load or to finish. A slip in its usage changes nothing.
        case replaces
        /// It writes beside it.
        case adds
    }

    private struct State {
        var policy: Policy = .unused
        var inputs: [String] = []
        var hasFailedToLoad: Bool = false
        var folder: OutputFolder?
        /// Those of the earlier files that were not set aside.
        var kept: Set<String> = []
    }

    private static let state: Mutex<State> = Mutex(State())

    static func path(_ arguments: Arguments) -> String { arguments.all(Results.out).last ?? "Reports/latest" }

    static func note(input path: String) { state.withLock { $0.inputs.append(path) } }

    /// An earlier result must not then be taken for that of this command.
    static func noteFailureToLoad() { state.withLock { $0.hasFailedToLoad = true } }

    static func loading<Value>(_ load: () throws -> Value) rethrows -> Value {
        do {
            return try load()
        } catch {
            noteFailureToLoad()
            throw error
        }
    }

    /// Performs a command, and then removes what it has outdated.
    static func tidying(after command: Command, _ arguments: Arguments, perform: () throws -> ExitStatus) throws
        -> ExitStatus
    {
        guard command.output != .unused, !arguments.has(SweepCommand.dryRun) else { return try perform() }
        let named = arguments.paths + arguments.all(CheckCommand.scenario)
        state.withLock { $0 = State(policy: command.output, inputs: named.map { $0 == "-" ? "/dev/stdin" : $0 }) }
        let status: ExitStatus
        do {
            status = try perform()
        } catch {
            // The first error is the one to tell of.
            try? close(arguments, restoring: (error as? FileError)?.kind == .write)
            throw error
        }
        try close(arguments, restoring: false)
        return status
    }

    /// Takes the folder, and sets aside what the command outdates. Call it once the command's usage has been checked.
    static func open(_ arguments: Arguments, claiming files: [String]) throws -> OutputFolder {
        // `Slurm` reads these only once it has the folder.
        _ = try (Slurm.count(arguments), arguments.count(WorkerPool.jobs))
        let before = state.withLock { $0 }
        try FolderLock.hold(path(arguments))
        let folder = try OutputFolder(path(arguments), claiming: files)
        guard before.folder == nil else { return folder }
        let read = places(of: before.inputs, in: folder)
        if let input = files.first(where: read.contains) {
            throw FileError.inTheWay(folder.path.appending(input).text, "this command reads it")
        }
        try retire(in: folder, keeping: before.policy == .adds ? { _ in true } : keeper(of: read))
        return folder
    }

    private static func retire(in folder: OutputFolder, keeping isKept: (String) -> Bool) throws {
        var kept: Set<String> = []
        try folder.setAside { name in isKept(name) && kept.insert(name).inserted }
        state.withLock { state in
            state.folder = folder
            state.kept = kept
        }
        if !isKept(Slurm.folderName + "/") { try Slurm.removeShards(in: folder) }
    }

    private static func close(_ arguments: Arguments, restoring: Bool) throws {
        let before = state.withLock { $0 }
        if before.policy == .replaces, before.hasFailedToLoad, before.folder == nil,
            case let folder = try OutputFolder(path(arguments), claiming: []), folder.isUsed,
            (try? FolderLock.hold(folder.path.text)) != nil
        {
            try retire(in: folder, keeping: keeper(of: places(of: before.inputs, in: folder)))
        }
        let after = state.withLock { $0 }
        guard let folder = after.folder else { return }
        try folder.settle(restoring: restoring, besides: after.kept.contains)
        if after.policy == .replaces { try Journal.removeAllButLatest(in: folder) }
    }

    /// Says which earlier files a command needs that reads these.
    private static func keeper(of inputs: Set<String>) -> (String) -> Bool {
        // Shrunk scenarios are run one after another, and share their traces. So do the shards of one array.
        let tops = Set(inputs.compactMap { FilePath($0).components.first })
        let whole = [Explorer.folderName, Slurm.folderName].filter(tops.contains)
        return { name in inputs.contains(name) || whole.contains { name.hasPrefix($0 + "/") } }
    }

    /// Of those that lie in the folder, the paths from it. One that is missing is placed by its own folder.
    private static func places(of inputs: [String], in folder: OutputFolder) -> Set<String> {
        guard let root = folder.path.real?.components else { return [] }
        return Set(
            inputs.compactMap { input in
                let path = FilePath(input)
                let parts = (path.real ?? path.folder.real?.appending(path.name))?.components ?? []
                return parts.starts(with: root) ? parts.dropFirst(root.count).joined(separator: "/") : nil
            })
    }
}
