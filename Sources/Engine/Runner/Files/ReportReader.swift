import SquallCodecs
import SquallCore
import SquallReport

/// Reads what an earlier command wrote as JSON.
package enum ReportReader {
    package static func read(_ path: String) throws(FileError) -> Bytes {
        Bytes(try Disk.read(path, limit: .mebibytes(2047)))
    }

    package static func report(at path: String) throws(FileError) -> StoredReport { try report(read(path), from: path) }

    package static func report(_ contents: Bytes, from path: String) throws(FileError) -> StoredReport {
        StoredReport(try parse(contents, from: path, version: JSONReport.version))
    }

    /// Refuses any other `version` than the one that this Squall writes.
    package static func parse(_ contents: Bytes, from path: String, version: Int) throws(FileError)
        -> JSON
    {
        let json: JSON
        do { json = try JSON(parsing: contents) } catch {
            throw FileError(cannot: "read", path, because: account(of: error, in: contents))
        }
        guard let found = json["version"]?.integer, json["squall"] != nil else {
            throw FileError(cannot: "read", path, because: "Squall did not write it, for it names no version")
        }
        guard found == version else {
            throw FileError(cannot: "read", path, because: "it has version \(found), and this Squall reads \(version)")
        }
        return json
    }

    private static func account(of error: JSONError, in contents: Bytes) -> String {
        switch error {
        case .unexpectedByte(let offset), .invalidString(let offset):
            "line \(contents.prefix(offset).count { $0 == 0x0a } + 1) is not JSON; it is damaged, or Squall did not write it"
        case .truncated: contents.isEmpty ? "it is empty" : "it is cut short"
        case .tooDeep, .tooLarge: "Squall did not write it"
        }
    }
}
