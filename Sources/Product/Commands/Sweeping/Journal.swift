import Glibc
import SquallCore
import SquallKit
import SquallWire

/// The finished runs of a sweep that is under way, a line for each, so that a kill loses none.
///
/// Its name stands for the format, the executable, the experiment and the shard. No other sweep finds it, or harms it.
final class Journal {
    private static var version: Int { 1 }

    private let path: String
    private let stream: UnsafeMutablePointer<FILE>

    init(of work: Work, _ shard: Shard, in folder: OutputFolder) throws(FileError) {
        let key = Fingerprint("\(Executable.stamp) \(work.inputs) \(shard)")
        path = folder.path.appending(".sweep-v\(Self.version)-\(key.hex).jsonl").text
        let descriptor = open(path, O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0o666)
        guard descriptor >= 0, let stream = fdopen(descriptor, "a+") else { throw FileError(cannot: "write", path) }
        self.stream = stream
    }

    deinit { fclose(stream) }

    /// A line that a kill cut short is passed over, so its run is made again.
    func replay(_ take: (_ run: Int, Trial) -> Void) {
        var (line, capacity): (UnsafeMutablePointer<CChar>?, Int) = (nil, 0)
        defer { free(line) }
        while getline(&line, &capacity, stream) > 0, let line {
            guard let entry = try? JSON(parsing: Bytes(String(cString: line))), let run = entry["run"]?.integer else {
                continue
            }
            take(run, Trial(entry))
        }
    }

    func add(_ trial: Trial, ofRun run: Int) throws(FileError) {
        // The line feed comes first, to end whatever a kill left.
        let line = "\n" + trial.json.setting("run", to: JSON(run)).encoded().text
        guard fputs(line, stream) >= 0, fflush(stream) == 0 else { throw FileError(cannot: "write", path) }
    }

    func remove() { unlink(path) }
}
