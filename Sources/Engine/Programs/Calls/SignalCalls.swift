import Glibc
import SquallCore

/// Sending signals and waiting for them. The kernel keeps and delivers them, and the scheduler wakes whom they are for.
final class SignalCalls: CallFamily {
    /// What stands in for a `signalfd`, which would be readable only to a poll by the program itself.
    private struct SignalFile {
        let identity: FileIdentity
        let end: Descriptor
        var signals: SignalSet
        /// The process that made it, or that last read from it.
        var reader: GuestProcess
        var isReadable: Bool = false
    }

    private let table: ProcessTable
    private var files: [SignalFile] = []

    init(_ table: ProcessTable) { self.table = table }

    var handlers: KeyValuePairs<String, Handler> {
        [
            "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo": sendToID, "pidfd_send_signal": send,
            "pause": { $0.isInterrupted ? .pass : .wait(Wait()) },
            "rt_sigsuspend": {
                $0.isInterrupted ? .pass : .wait(Wait(mask: try $0.memory.read(SignalSet.self, at: $0[0])))
            },
            "rt_sigtimedwait": take,
            "signalfd": { [self] in try openFile($0, flags: 0) },
            "signalfd4": { [self] in try openFile($0, flags: $0.integer(3)) },
        ]
    }

    /// Those that were sent SIGKILL. They die without a stop at which Squall would hear of it.
    var killedProcesses: [GuestProcess] {
        table.processes.filter { ThreadStatus(of: $0.id).pending.contains(SignalSet(signal: SIGKILL)) }
    }

    /// Without a namespace of its own, a program could name any process of the user's.
    private func sendToID(_ call: Call) throws -> Reply {
        let id = call.integer(0)
        guard table.isIsolated || id == 0 || table.threads.contains(where: { $0.ownID.magnitude == id.magnitude })
        else {
            throw CallFailure.error(ESRCH)
        }
        return try send(call)
    }

    private func send(_ call: Call) throws -> Reply {
        let result = try call.attempt()
        table.mayHaveSignals = true
        return .handOver(result: result, isCertain: true)
    }

    private func take(_ call: Call) throws -> Reply {
        let signals = try call.memory.read(SignalSet.self, at: call[0])
        guard ThreadStatus(of: call.thread.tracee.id).pending.isDisjoint(with: signals) else { return .pass }
        guard !call.isInterrupted else { throw CallFailure.error(EINTR) }
        let deadline = call.deadline(after: try call.time(2))
        guard !call.hasReached(deadline) else { throw CallFailure.error(EAGAIN) }
        return .wait(Wait(deadline: deadline, signals: signals))
    }

    // MARK: Signal files

    /// Makes those readable that have a signal to give.
    func updateFiles() {
        files.removeAll(where: \.end.isAbandoned)
        for (index, file) in files.enumerated() where !file.isReadable {
            let threads = table.threads(of: file.reader)
            guard threads.contains(where: { !ThreadStatus(of: $0.tracee.id).pending.isDisjoint(with: file.signals) })
            else { continue }
            file.end.ring()
            files[index].isReadable = true
        }
    }

    /// Nil unless the descriptor is a signal file.
    func read(_ call: Call, from copy: Descriptor, _ identity: FileIdentity) throws -> Reply? {
        guard let index = files.firstIndex(where: { $0.identity == identity }) else { return nil }
        guard call[2] >= 128 else { throw CallFailure.error(EINVAL) }
        copy.takeRing()
        files[index].isReadable = false
        files[index].reader = call.thread.process
        table.mayHaveSignals = true

        let (set, timeout, information) = (SharedPage.arguments, SharedPage.arguments + 8, SharedPage.arguments + 24)
        try call.memory.write(all: [files[index].signals.rawValue, 0, 0], at: set)
        guard try call.attempt(CallFilter.number(of: "rt_sigtimedwait"), [set, information, timeout, 8]) > 0 else {
            return try call.wait(for: POLLIN, on: copy, isBlocking: copy.isBlocking)
        }
        // From `siginfo_t` to `signalfd_siginfo`: the number, errno, code, sender and user, and a child's status.
        let given = try call.memory.read(Int32.self, count: 7, at: information)
        var record = [Int32](repeating: 0, count: 32)
        for (from, to) in [(0, 0), (1, 1), (2, 2), (4, 3), (5, 4), (6, 10)] { record[to] = given[from] }
        try call.memory.write(all: record, at: call[1])
        return .result(128)
    }

    private func openFile(_ call: Call, flags: Int32) throws -> Reply {
        let signals = try call.memory.read(SignalSet.self, at: call[1])
        table.mayHaveSignals = true
        guard call.integer(0) == -1 else {
            let identity = try call.descriptor().status.identity
            guard let index = files.firstIndex(where: { $0.identity == identity }) else {
                throw CallFailure.error(EINVAL)
            }
            files[index].signals = signals
            return .result(Int(call.integer(0)))
        }
        let standIn = try StandIn(for: call, flags: flags)
        files.append(
            SignalFile(identity: standIn.identity, end: standIn.end, signals: signals, reader: call.thread.process))
        return .result(standIn.number)
    }
}
