import Glibc
import SquallCodecs
import SquallCore
import SquallRunner
import SquallWorkers

/// The finished runs of a sweep that is under way, a line for each, so that a kill loses none.
///
/// Its name stands for the format, the executable, the experiment and the shard. No other sweep takes its runs.
package final class Journal {
    /// One line: a run's number, among the members of its result.
    fileprivate struct Entry {
        let run: Int
        let result: RunResult
    }

    /// With the version of the format.
    private static var prefix: String { ".sweep-v1-" }
    private static var suffix: String { ".jsonl" }

    private let path: String
    private let stream: UnsafeMutablePointer<FILE>

    /// `inputs` is a hash of the experiment, which may be written to disk.
    package init(inputs: String, _ shard: Shard, in folder: OutputFolder, resumes: Bool) throws(FileError) {
        let key = Fingerprint("\(Executable.stamp) \(inputs) \(shard)")
        path = folder.path.appending(Self.prefix + key.hex + Self.suffix).text
        let descriptor = open(
            path, O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC | (resumes ? 0 : O_TRUNC), 0o666)
        guard descriptor >= 0, let stream = fdopen(descriptor, "a+") else { throw FileError(cannotWrite: path) }
        self.stream = stream
    }

    deinit { fclose(stream) }

    /// A line that a kill cut short is passed over, so its run is made again.
    func replay(_ take: (_ run: Int, RunResult) -> Void) {
        var (line, capacity): (UnsafeMutablePointer<CChar>?, Int) = (nil, 0)
        defer { free(line) }
        while getline(&line, &capacity, stream) > 0, let line {
            if let entry = Entry(String(cString: line)) { take(entry.run, entry.result) }
        }
    }

    func add(_ runResult: RunResult, ofRun run: Int) throws(FileError) {
        // The line feed comes first, to end whatever a kill left.
        let line = "\n" + Entry(run: run, result: runResult).line
        guard fputs(line, stream) >= 0, fflush(stream) == 0 else { throw FileError(cannotWrite: path) }
    }

    package func remove() { unlink(path) }

    /// The sweep that was interrupted last can still be resumed after other commands. Earlier ones have been given up.
    package static func removeAllButLatest(in folder: OutputFolder) throws(FileError) {
        let journals = try Disk.names(in: folder.path.text, hidden: true).compactMap { name -> (String, stat)? in
            let key = name.dropFirst(prefix.count).dropLast(suffix.count)
            guard name == prefix + key + suffix, UInt64(key, radix: 16) != nil else { return nil }
            let path = folder.path.appending(name).text
            return Disk.status(ofFile: path).map { (path, $0) }
        }
        let latest = journals.filter { $1.st_size > 0 }.max { $0.1.modified < $1.1.modified }
        for (path, _) in journals where path != latest?.0 { unlink(path) }
    }
}

extension Journal.Entry {
    init?(_ line: String) {
        guard let json = try? JSON(parsing: Bytes(line)), let run = json["run"]?.integer else { return nil }
        self.init(run: run, result: RunResult(json))
    }

    var line: String { result.json.setting("run", to: JSON(run)).encoded().text }
}
