import Glibc
import SquallCore
import SquallWire

/// Release 0.1.0 listed a name before it wrote the file, and kept no seal. So a file of that name must also look like
/// what Squall writes, and be no newer than the result that it is part of.
enum UnsealedFile {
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
    /// In seconds, how far apart the times of files may lie that were written, or copied, together.
    private static var slack: Int { 2 }

    static func isSqualls(_ name: String, in folder: FilePath) -> Bool {
        func time(of file: String) -> Int { Disk.status(ofFile: folder.appending(file).text)?.st_mtim.tv_sec ?? 0 }
        let kind = FilePath(name).name
        let isTimely = time(of: name) <= max(time(of: FileList.name), time(of: "report.json")) + slack
        guard isTimely || streamed.contains(kind) else { return false }
        return marks[kind].map { start(of: folder.appending(name).text).split(at: $0) != nil } ?? true
    }

    private static func start(of path: String) -> Bytes {
        guard let stream = fopen(path, "re") else { return Bytes() }
        defer { fclose(stream) }
        var bytes = [UInt8](zeros: 4096)
        let count = fread(&bytes, 1, bytes.count, stream)
        return Bytes(Array(bytes[..<count]))
    }
}
