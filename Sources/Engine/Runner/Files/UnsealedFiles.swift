import Glibc
import SquallCodecs
import SquallCore
import SquallReport

/// Release 0.1.0 listed a name before it wrote the file, and kept no seal. So a file of that name must also look like
/// what Squall writes, and be no newer than the result that it is part of.
final class UnsealedFiles {
    /// What the start of each file holds whose name was listed ahead of time.
    private static let marks: [String: Bytes] = [
        "report.json": #""squall": ""#, "index.html": "<title>Squall report</title>",
        "junit.xml": #"<testsuites name="squall""#, "summary.md": "### Squall: ", "comparison.md": "### Squall: ",
        "series.csv": "scenario,from,to", "histograms.csv": "scenario,metric,from,to",
        "sweep.csv": "seed,status,digest",
        "trace.jsonl": #"{"t":0,"node":null,"event":"trace""#, "job.sh": "$SLURM_ARRAY_TASK_ID",
        "capture.pcap": nanosecondPcap, "radio.pcap": nanosecondPcap, "capture.pcapng": "Squall",
    ]
    private static var nanosecondPcap: Bytes { Bytes([0x4d, 0x3c, 0xb2, 0xa1]) }
    /// `story` writes these long after it lists them, and no report follows.
    private static let streamed: [String] = ["trace.jsonl", "capture.pcap", "radio.pcap"]
    /// In nanoseconds, how far apart the times of files may lie that were written, or copied, together.
    private static var slack: Int128 { 2_000_000_000 }

    private let folder: FilePath
    private lazy var report: StoredReport = StoredReport(
        (try? JSON(parsing: ReportReader.read(folder.appending(ReportFiles.reportName).text))) ?? .null)
    private lazy var named: Set<String> = Set(report.files)

    init(in folder: FilePath) { self.folder = folder }

    func isSqualls(_ name: String) -> Bool {
        let kind = FilePath(name).name
        let mark = Self.marks[kind]
        if mark == nil, name.hasPrefix("shrunk/") { return isOfExploration(name) }
        let isTimely = time(of: name) <= max(time(of: FileList.name), time(of: ReportFiles.reportName)) + Self.slack
        guard isTimely || Self.streamed.contains(kind) else { return false }
        guard let mark else { return true }
        return (try? Disk.read(folder.appending(name).text, at: 0, count: 4096))?.split(at: mark) != nil
    }

    /// Users edit shrunk scenarios and run them, so the report of a later command says nothing of who wrote them last.
    private func isOfExploration(_ name: String) -> Bool {
        let isNamed = name.hasPrefix("shrunk/traces/") ? report.kind == .explorations : named.contains(name)
        return isNamed && time(of: name) <= time(of: ReportFiles.reportName)
    }

    private func time(of file: String) -> Int128 { Disk.status(ofFile: folder.appending(file).text)?.modified ?? 0 }
}
