import Glibc
import SquallCore
import SquallReport
import SquallRunner
import SquallScenario
import SquallWorkers

/// The output folder of a shard that ran to its end, as the receipt that it wrote last describes it.
struct FinishedShard {
    static let receiptName: String = ReportFiles.receiptName

    let folder: FilePath
    private let receipt: ShardReceipt
    private let contents: Bytes

    var work: Work { receipt.work }
    var shard: Shard { receipt.shard }
    var status: ExitStatus { receipt.status }
    var stale: [KnownFailures.Entry] { receipt.stale }

    /// Does nothing without `--shard`.
    static func sign(
        _ work: Work?, _ arguments: Arguments, in folder: OutputFolder, status: ExitStatus,
        stale: [KnownFailures.Entry] = []
    ) throws {
        guard let work, arguments.has(Shard.option()) else { return }
        let path = folder.path.appending(ReportFiles.reportName).text
        let report = try ReportReader.read(path)
        let files = try [ReportFiles.junitName] + ReportReader.report(report, from: path).files
        let receipt = ShardReceipt(
            work: work, shard: try Shard(arguments), status: status, stale: stale, report: Fingerprint(report.span).hex,
            files: files.distinct.map { ($0, seal(of: $0, in: folder.path)) })
        try folder.write(JSONReport.encode(receipt.json), to: receiptName)
    }

    /// A capture may have gigabytes, so its size stands for it.
    private static func seal(of file: String, in folder: FilePath) -> ShardReceipt.Seal {
        let path = folder.appending(file).text
        if file == ReportFiles.junitName {
            return (try? ReportReader.read(path)).map { .fingerprint(Fingerprint($0.span).hex) } ?? .missing
        }
        var status = stat()
        return stat(path, &status) == 0 ? .size(status.st_size) : .missing
    }

    init(_ path: String) throws {
        folder = FilePath(path)
        let file = folder.appending(Self.receiptName).text
        guard Disk.exists(file) else {
            throw UsageError("'\(path)' is no finished shard: it has no \(Self.receiptName)")
        }
        receipt = try ShardReceipt(reading: file)
        contents = try ReportReader.read(folder.appending(ReportFiles.reportName).text)
        guard Fingerprint(contents.span).hex == receipt.report else {
            throw UsageError("the report in '\(path)' is not the one that shard \(shard) wrote; run that shard again")
        }
        for file in receipt.files where Self.seal(of: file.name, in: folder) != file.seal {
            throw UsageError(
                "'\(folder.appending(file.name).text)' is missing or has changed; run shard \(shard) again")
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

    func report() throws(FileError) -> StoredReport {
        try ReportReader.report(contents, from: folder.appending(ReportFiles.reportName).text)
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
