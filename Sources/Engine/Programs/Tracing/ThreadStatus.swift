import Glibc
import SquallCodecs
import SquallCore

/// A set of signals, as the kernel keeps it.
struct SignalSet: OptionSet, BitwiseCopyable {
    let rawValue: UInt64

    static let all: SignalSet = SignalSet(rawValue: .max)
    /// Those that do nothing unless they are caught. Squall has no job control, so none stops a process.
    static let harmless: SignalSet = SignalSet(
        [SIGCHLD, SIGURG, SIGWINCH, SIGCONT, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU].map(SignalSet.init(signal:)))
}

extension SignalSet {
    init(signal: Int32) { rawValue = 1 << UInt64(signal - 1) }
}

/// What /proc says of a thread.
struct ThreadStatus {
    private let text: Bytes

    init(of thread: pid_t) { text = Self.read("status", of: thread) }

    var process: pid_t { field("Tgid").flatMap { pid_t($0) } ?? 0 }
    /// The id that the program knows it by, which differs inside a namespace.
    var ownID: pid_t { field("NSpid").flatMap { pid_t($0) } ?? 0 }
    var pending: SignalSet { signals("SigPnd").union(signals("ShdPnd")) }

    /// Whether a handler or death awaits it. `mask` stands in for its own while it waits.
    func isInterrupted(under mask: SignalSet?) -> Bool {
        let unnoticed = SignalSet.harmless.subtracting(signals("SigCgt")).union(signals("SigIgn"))
        return !pending.subtracting(mask ?? signals("SigBlk")).subtracting(unnoticed).isEmpty
    }

    /// Whether the thread is running or could, and how much CPU time it has had.
    static func activity(of thread: pid_t) -> (isAsleep: Bool, work: Interval)? {
        // The command's name, in brackets, may hold anything.
        let fields = read("task/\(thread)/stat", of: thread).text.split(separator: ")").last?.split(separator: " ")
        guard let fields, fields.count > 12, let user = Int(fields[11]), let system = Int(fields[12]) else {
            return nil
        }
        return (["S", "D"].contains(fields[0]), .seconds(user + system) / sysconf(Int32(_SC_CLK_TCK)))
    }

    private static func read(_ name: String, of thread: pid_t) -> Bytes {
        Descriptor(open("/proc/\(thread)/\(name)", O_RDONLY | O_CLOEXEC))?.read(upTo: 16 << 10) ?? Bytes()
    }

    private func signals(_ name: String) -> SignalSet {
        SignalSet(rawValue: field(name).flatMap { UInt64($0, radix: 16) } ?? 0)
    }

    /// The last value on the line.
    private func field(_ name: String) -> String? {
        text.split(at: Bytes("\n\(name):"))?.after.split(at: "\n")?.before.parts(separatedBy: "\t").last?.text
    }
}
