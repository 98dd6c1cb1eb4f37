import Glibc
import SquallCore

/// Gives files numbers and times that are the same in every run, in place of those of the real file system.
struct FileRegister {
    private struct Entry {
        let number: ino_t
        /// By the node's wall clock.
        var written: Interval?
    }

    /// By the real clock. A file that has changed since is the run's own.
    private let start: Interval
    private var entries: [FileIdentity: Entry] = [:]
    private var lastNumber: ino_t = 1

    init(start: Interval) { self.start = start }

    /// The real time, at a moment that the coarse clock by which files are stamped has reached too.
    static func awaitStart() -> Interval {
        func read(_ clock: Int32) -> Interval {
            var time = timespec()
            clock_gettime(clock, &time)
            return Interval(time)
        }
        let start = read(CLOCK_REALTIME)
        for _ in 0..<100 where read(CLOCK_REALTIME_COARSE) <= start { usleep(250) }
        return start
    }

    mutating func didWrite(to file: FileIdentity, at time: Interval) {
        _ = entry(for: file)
        entries[file]?.written = time
    }

    /// For a file that is about to lose a name. The file system may or may not give its number to the next new one.
    mutating func forget(_ status: stat) {
        if status.st_nlink == 1 || status.kind == S_IFDIR { entries[status.identity] = nil }
    }

    /// A file from before the run keeps its time, by which Python and make tell what is up to date. Any other has the
    /// time of the node's last write to it, or else `epoch`.
    mutating func disguise(_ status: inout stat, epoch: Interval) {
        let entry = status.st_nlink == 0 ? Entry(number: 1) : entry(for: status.identity)
        let isOld = status.kind == S_IFREG && status.st_size > 0 && Interval(status.st_ctim) < start
        let time = entry.written ?? (isOld ? Interval(status.st_mtim) : epoch)
        status.st_mtim = timespec(tv_sec: time.wholeSeconds, tv_nsec: time.nanoseconds % 1_000_000_000)
        status.st_atim = status.st_mtim
        status.st_ctim = status.st_mtim
        status.st_dev = 1
        status.st_ino = entry.number
        if status.kind == S_IFDIR {
            status.st_nlink = 1
            status.st_size = 4096
        }
        status.st_blocks = (status.st_size + 511) / 512
    }

    private mutating func entry(for file: FileIdentity) -> Entry {
        if let known = entries[file] { return known }
        lastNumber += 1
        entries[file] = Entry(number: lastNumber)
        return Entry(number: lastNumber)
    }
}

extension Interval {
    fileprivate init(_ time: timespec) {
        self = .seconds(max(-1 << 32, min(time.tv_sec, 1 << 32))) + Interval(nanoseconds: time.tv_nsec)
    }
}
