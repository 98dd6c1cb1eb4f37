import CWatchdog
import Glibc
import SquallCore

/// Whether a run fits in the memory that this process may use, as far as its number of nodes tells.
package struct Memory: Sendable {
    package enum Fit: Sendable {
        case likely
        case doubtful(usual: ByteCount)
        case impossible(least: ByteCount)
    }

    /// Well under what an idle node of any role takes, so that nothing is refused that could have run.
    private static var leastForANode: Int { 256 }
    /// A client, and both ends of its connection.
    private static var usualForANode: Int { 5 << 10 }

    package static let ofProcess: Memory = Memory()

    package let available: ByteCount
    /// The same, leaving out the limit on addresses.
    private let resident: Int

    /// The least of the machine's memory with its swap, `ulimit -v` and `-m`, and the limits of the process's control groups.
    /// `read` gives a file's text, or nil.
    package init(read: (String) -> String? = { (try? Disk.read($0)).map { String(decoding: $0, as: UTF8.self) } }) {
        func words(after label: String, in file: String) -> [Substring] {
            let line = read(file)?.utf8.split(separator: UInt8(ascii: "\n")).first { $0.starts(with: label.utf8) }
            return line.map { Substring($0).dropFirst(label.count).split(separator: " ") } ?? []
        }
        func amount(_ label: String) -> Int? {
            words(after: label, in: "/proc/meminfo").first.flatMap { Int($0) }.map { $0 << 10 }
        }
        let swap = amount("SwapTotal:") ?? 0
        let group = FilePath(words(after: "0::", in: "/proc/self/cgroup").joined(separator: " ")).components
        let groupLimits = (0...group.count).compactMap { depth in
            let file = (["/sys/fs/cgroup"] + group.prefix(depth) + ["memory.max"]).joined(separator: "/")
            return words(after: "", in: file).first.flatMap { Int($0) }
        }
        func limit(_ resource: __rlimit_resource) -> Int {
            var limit = rlimit()
            getrlimit(Int32(resource.rawValue), &limit)
            return Int(clamping: limit.rlim_cur)
        }
        let physical = (groupLimits + [amount("MemTotal:")].compactMap { $0 }).min().map { $0 + swap }
        resident = min(physical ?? .max, limit(__RLIMIT_RSS))
        available = ByteCount(min(resident, limit(RLIMIT_AS)))
    }

    /// Has the process print this and exit once its memory is used up. That is a little before the kernel would end it.
    package func exitWhenExhausted(saying message: String, status: Int32) {
        squall_guard_memory(resident - resident / 32, message, status)
    }

    package func fit(ofNodes count: Int) -> Fit {
        let (least, usual) = (count * Self.leastForANode, count * Self.usualForANode)
        if least > available.bytes { return .impossible(least: ByteCount(least)) }
        return usual > available.bytes ? .doubtful(usual: ByteCount(usual)) : .likely
    }
}
