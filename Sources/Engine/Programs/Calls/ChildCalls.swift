import Glibc
import SquallCore

/// Ending, and waiting for other processes: for their end, or for a file's lock.
struct ChildCalls: CallFamily {
    let table: ProcessTable

    var handlers: KeyValuePairs<String, Handler> {
        [
            "exit_group": { _ in .pass }, "exit": exitThread, "wait4": waitForChild, "waitid": waitForInformation,
            "flock": lockFile, "fcntl": lockRange,
        ]
    }

    /// The kernel would not tell of a leader's end while other threads live, so a leader waits for them here.
    private func exitThread(_ call: Call) -> Reply {
        let thread = call.thread
        thread.isLeavingAlone = true
        return thread.isLeader && table.threads(of: thread.process).count > 1 ? .wait(Wait(mask: .all)) : .pass
    }

    private func waitForChild(_ call: Call) throws -> Reply {
        try call.offerUsage(at: 3)
        let result = try call.attempt(changing: [2: call[2] | UInt64(WNOHANG), 3: 0])
        return result != 0 || call.integer(2) & WNOHANG != 0 ? .result(result) : wait(call, Wait(isForChild: true))
    }

    private func waitForInformation(_ call: Call) throws -> Reply {
        try call.offerUsage(at: 4)
        let place = call[2] == 0 ? SharedPage.arguments : call[2]
        let result = try call.attempt(changing: [2: place, 3: call[3] | UInt64(WNOHANG), 4: 0])
        // The kernel leaves the first field, which is the signal's number, at zero if no child has ended.
        guard result == 0, call.integer(3) & WNOHANG == 0, try call.memory.read(Int32.self, at: place) == 0 else {
            return .result(result)
        }
        return wait(call, Wait(isForChild: true))
    }

    private func lockFile(_ call: Call) throws -> Reply {
        guard call.integer(1) & LOCK_NB == 0 else { return .pass }
        return retry(call, after: try call.attempt(changing: [1: call[1] | UInt64(LOCK_NB)]))
    }

    /// The two commands that wait each come right after the one that does not.
    private func lockRange(_ call: Call) throws -> Reply {
        let waitsForOpenFile: Int32 = 38
        guard [F_SETLKW, waitsForOpenFile].contains(call.integer(1)) else { return .pass }
        return retry(call, after: try call.attempt(changing: [1: call[1] - 1]))
    }

    /// Nothing tells Squall when a lock is let go.
    private func retry(_ call: Call, after result: Int) -> Reply {
        guard result == -EAGAIN || result == -EACCES else { return .result(result) }
        call.progress += 1
        return wait(call, Wait(deadline: call.deadline(after: .milliseconds(10 * call.progress))))
    }

    private func wait(_ call: Call, _ wait: Wait) -> Reply { call.isInterrupted ? .interrupted() : .wait(wait) }
}
