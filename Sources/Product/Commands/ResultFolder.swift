import Glibc
import SquallCore
import SquallKit
import Synchronization

/// `--out` over the life of a command. It ends up with that command's result, or with none if the command gave none.
/// What the command reads stays, and so does all that is not Squall's.
enum ResultFolder {
    private struct State {
        var command: String = ""
        var inputs: [String] = []
        /// Whether the command has asked for the folder, even in vain.
        var isAsked: Bool = false
        var folder: OutputFolder?
        /// Those of the earlier files that were not set aside.
        var kept: Set<String> = []
    }

    private static let state: Mutex<State> = Mutex(State())

    static func path(_ arguments: Arguments) -> String { arguments.all(Results.out).last ?? "Reports/latest" }

    static func note(input path: String) { state.withLock { $0.inputs.append(path) } }

    /// Performs a command, and then removes what it has outdated.
    static func tidying(after command: Command, _ arguments: Arguments, perform: () throws -> ExitStatus) throws
        -> ExitStatus
    {
        guard command.options.contains(Results.out), !arguments.has(SweepCommand.dryRun), !arguments.paths.isEmpty
        else {
            return try perform()
        }
        let named = arguments.paths + arguments.all(CheckCommand.scenario)
        state.withLock { $0 = State(command: command.name, inputs: named.map { $0 == "-" ? "/dev/stdin" : $0 }) }
        let status: ExitStatus
        do {
            status = try perform()
        } catch {
            // The first error is the one to tell of.
            try? close(arguments, restoring: (error as? FileError)?.description.hasPrefix("cannot write") == true)
            throw error
        }
        try close(arguments, restoring: false)
        return status
    }

    /// Takes the folder, and sets the earlier result aside unless the command only adds to it.
    static func open(_ arguments: Arguments, claiming files: [String], adding: Bool = false) throws -> OutputFolder {
        let (earlier, inputs) = state.withLock { state in
            state.isAsked = true
            return (state.folder, state.inputs)
        }
        try FolderLock.hold(path(arguments))
        let folder = try OutputFolder(path(arguments), claiming: files)
        guard earlier == nil else { return folder }
        let read = places(of: inputs, in: folder)
        if let input = files.first(where: read.contains) {
            throw FileError.inTheWay(folder.path.appending(input).text, "this command reads it")
        }
        try retire(in: folder, keeping: adding ? { _ in true } : keeper(of: read))
        return folder
    }

    /// For a command that was to add to the earlier result, and turns out to have nothing to do with it.
    static func replaceEarlierResult(in folder: OutputFolder, by files: [String]) throws {
        let isKept = keeper(of: places(of: state.withLock { $0.inputs }, in: folder))
        try retire(in: folder) { files.contains($0) || isKept($0) }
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
        // It has failed before it came to write. A slip in `story` or `compare` must not cost the result that it was about.
        if !before.isAsked, before.command != StoryCommand.command.name,
            case let folder = try OutputFolder(path(arguments), claiming: []), folder.isUsed,
            (try? FolderLock.hold(folder.path.text)) != nil
        {
            let isComparing = before.command == CompareCommand.command.name
            try retire(
                in: folder, keeping: isComparing ? isOfResult : keeper(of: places(of: before.inputs, in: folder)))
        }
        let after = state.withLock { $0 }
        try after.folder?.settle(restoring: restoring, besides: after.kept.contains)
    }

    /// Says which earlier files a command needs that reads these.
    private static func keeper(of inputs: Set<String>) -> (String) -> Bool {
        let readsResults = [CompareCommand.command.name, MergeCommand.command.name].contains(
            state.withLock { $0.command })
        if readsResults, inputs.contains("") || inputs.contains(Results.reportName) { return isOfResult }
        // Shrunk scenarios are run one after another, and share their traces. So do the shards of one array.
        let tops = Set(inputs.compactMap { FilePath($0).components.first })
        let whole = [Explorer.folderName, Slurm.folderName].filter(tops.contains)
        return { name in inputs.contains(name) || whole.contains { name.hasPrefix($0 + "/") } }
    }

    /// As against a comparison.
    private static func isOfResult(_ name: String) -> Bool {
        name.contains("/") || SweepCommand.files.contains(name) || name == FinishedShard.receiptName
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
