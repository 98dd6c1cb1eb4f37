import SquallCodecs
import SquallCore
import SquallReport
import SquallRunner
import SquallWorkers

/// shard.json, which a shard writes last.
struct ShardReceipt {
    /// What tells whether a file has changed.
    enum Seal: Equatable {
        case fingerprint(String)
        case size(Int)
        case missing
    }

    private static var version: Int { 1 }

    let work: Work
    let shard: Shard
    let status: ExitStatus
    /// The known failures that passed here. They may have failed in another shard.
    let stale: [KnownFailures.Entry]
    /// The fingerprint of report.json.
    let report: String
    /// A seal that is damaged is nil, and so fits no file.
    let files: [(name: String, seal: Seal?)]

    var json: JSON {
        [
            "version": JSON(Self.version), "squall": JSON(work.version), "shard": JSON(shard.description),
            "work": work.json, "status": JSON(status.rawValue), "stale": .array(stale.map(\.json)),
            "report": JSON(report), "files": .object(files.map { JSON.Member(Bytes($0), $1?.json ?? .null) }),
        ]
    }
}

extension ShardReceipt {
    init(reading path: String) throws(FileError) {
        let json = try ReportReader.parse(ReportReader.read(path), from: path, version: Self.version)
        guard let shard = Shard(spelt: json["shard"].words), let work = json["work"].map(Work.init),
            let status = json["status"]?.integer.flatMap({ ExitStatus(rawValue: Int32(clamping: $0)) })
        else { throw FileError(cannot: "read", path, because: "it is damaged") }
        self.init(
            work: work, shard: shard, status: status, stale: json["stale"].list.map(KnownFailures.Entry.init),
            report: json["report"].words, files: json["files"].entries.map { ($0, Seal($1)) })
    }
}

extension ShardReceipt.Seal {
    fileprivate init?(_ json: JSON) {
        switch json {
        case .string(let hex): self = .fingerprint(hex.text)
        case .null: self = .missing
        default:
            guard let size = json.integer else { return nil }
            self = .size(size)
        }
    }

    fileprivate var json: JSON {
        switch self {
        case .fingerprint(let hex): JSON(hex)
        case .size(let size): JSON(size)
        case .missing: .null
        }
    }
}
