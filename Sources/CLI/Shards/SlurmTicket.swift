import SquallCodecs
import SquallCore
import SquallKit
import SquallReport
import SquallRunner

/// Names a job array, from its submission until the shards are merged.
struct SlurmTicket {
    private static var version: Int { 1 }

    /// Stands for the work that the array does.
    let key: String
    let array: JobArray

    var json: JSON {
        JSON(members: [
            "version": JSON(Self.version), "squall": JSON(Squall.version), "key": JSON(key), "job": JSON(array.id),
            "cluster": array.cluster.map { JSON($0) },
        ])
    }
}

extension SlurmTicket {
    init(reading path: String) throws(FileError) {
        let json = try ReportReader.parse(ReportReader.read(path), from: path, version: Self.version)
        key = json["key"].words
        array = JobArray(id: json["job"]?.integer ?? 0, cluster: json["cluster"]?.string?.text)
    }
}
