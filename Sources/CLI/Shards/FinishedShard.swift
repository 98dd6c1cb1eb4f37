import Glibc
import SquallCodecs
import SquallCore
import SquallReport
import SquallRunner
import SquallScenario
import SquallWorkers

/// The output folder of a shard that ran to its end, as the receipt that it wrote last describes it.
struct FinishedShard {
    static let receiptName: String = ReportFiles.receiptName
    private static var version: Int { 1 }

    let folder: FilePath
    let work: Work
    let shard: Shard
    let status: ExitStatus
    /// The known failures that passed here. They may have failed in another shard.
    let stale: [KnownFailures.Entry]
    private let contents: Bytes

    /// Does nothing without `--shard`.
    static func sign(
        _ work: Work?, _ arguments: Arguments, in folder: OutputFolder, status: ExitStatus,
        stale: [KnownFailures.Entry] = []
    ) throws {
        guard let work, arguments.has(Shard.option()) else { return }
        let path = folder.path.appending(ReportFiles.reportName).text
        let report = try ReportReader.read(path)
        let files = try [ReportFiles.junitName] + JSONReport.files(namedIn: ReportReader.parse(report, from: path))
        let receipt: JSON = [
            "version": JSON(version), "squall": JSON(work.version), "shard": JSON(try Shard(arguments).description),
            "work": work.json, "status": JSON(status.rawValue), "stale": .array(stale.map(\.json)),
            "report": JSON(Fingerprint(report.span).hex),
            "files": .object(files.distinct.map { JSON.Member(Bytes($0), seal(of: $0, in: folder.path)) }),
        ]
        try folder.write(JSONReport.encode(receipt), to: receiptName)
    }

    /// A capture may have gigabytes, so its size stands for it.
    private static func seal(of file: String, in folder: FilePath) -> JSON {
        let path = folder.appending(file).text
        if file == ReportFiles.junitName {
            return (try? ReportReader.read(path)).map { JSON(Fingerprint($0.span).hex) } ?? .null
        }
        var status = stat()
        return stat(path, &status) == 0 ? JSON(status.st_size) : .null
    }

    init(_ path: String) throws {
        folder = FilePath(path)
        let file = folder.appending(Self.receiptName).text
        guard Disk.exists(file) else {
            throw UsageError("'\(path)' is no finished shard: it has no \(Self.receiptName)")
        }
        let receipt = try ReportReader.parse(ReportReader.read(file), from: file, version: Self.version)
        guard let shard = Shard(spelt: receipt["shard"].words), let work = receipt["work"].map(Work.init),
            let status = receipt["status"]?.integer.flatMap({ ExitStatus(rawValue: Int32(clamping: $0)) })
        else { throw FileError(cannot: "read", file, because: "it is damaged") }
        (self.work, self.shard, self.status) = (work, shard, status)
        stale = receipt["stale"].list.map(KnownFailures.Entry.init)
        contents = try ReportReader.read(folder.appending(ReportFiles.reportName).text)
        guard Fingerprint(contents.span).hex == receipt["report"].words else {
            throw UsageError("the report in '\(path)' is not the one that shard \(shard) wrote; run that shard again")
        }
        for file in receipt["files"]?.members ?? [] where Self.seal(of: file.key.text, in: folder) != file.value {
            throw UsageError(
                "'\(folder.appending(file.key.text).text)' is missing or has changed; run shard \(shard) again")
        }
    }

    /// Every shard of one command, once and in order. Otherwise it names all that is wrong.
    static func completeSet(in paths: [String]) throws -> [FinishedShard] {
        let all = try paths.map(FinishedShard.init)
        // The odd one out is the one to name, wherever it stands.
        let agreements = all.map { one in all.count { $0.objection(toJoining: one) == nil } }
        guard let usual = zip(all, agreements).first(where: { $1 == agreements.max() })?.0 else {
            throw UsageError("name the folders of the shards; see squall merge --help")
        }
        var (found, faults): ([Int: FinishedShard], [String]) = ([:], [])
        for one in all {
            if let objection = one.objection(toJoining: usual) {
                faults.append("'\(one.folder.text)' does not belong with '\(usual.folder.text)': \(objection)")
            } else if let other = found.updateValue(one, forKey: one.shard.index) {
                faults.append("shard \(one.shard) is given twice, as '\(other.folder.text)' and '\(one.folder.text)'")
            }
        }
        let (count, absent) = (usual.shard.count, usual.shard.count - found.count)
        let named = Array((0..<count).lazy.filter { found[$0] == nil }.prefix(10))
        faults += named.map { "shard \(Shard(index: $0, count: count)) is missing" }
        if absent > named.count { faults.append("and \(absent - named.count) more") }
        guard faults.isEmpty else { throw UsageError(faults.joined(separator: "; ")) }
        return found.values.sorted { $0.shard.index < $1.shard.index }
    }

    func report() throws(FileError) -> JSON {
        try ReportReader.parse(contents, from: folder.appending(ReportFiles.reportName).text)
    }

    func damage(to file: String) -> FileError {
        FileError(cannot: "read", folder.appending(file).text, because: "it is damaged; run shard \(shard) again")
    }

    /// A shard may come from anywhere, so the paths in its report must stay within the two folders.
    func copy(_ source: String, to destination: String, in output: OutputFolder) throws(FileError) {
        let path = folder.appending(source)
        guard let real = path.real else { throw FileError(cannot: "read", path.text) }
        guard real.components.starts(with: folder.real?.components ?? [""]), FilePath(destination).staysWithin
        else { throw FileError(cannot: "copy", path.text, because: "it lies outside its shard") }
        let file = try output.create(destination)
        try Disk.read(real.text) { file.write(Bytes(Array($0))) }
        try file.commit()
    }

    private func objection(toJoining other: FinishedShard) -> String? {
        work.difference(from: other.work)
            ?? (shard.count == other.shard.count ? nil : "it is shard \(shard), not one of \(other.shard.count)")
    }
}
