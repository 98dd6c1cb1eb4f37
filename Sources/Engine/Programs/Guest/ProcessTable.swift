import Glibc
import SquallCore

/// The processes and threads of one node. Dropping it kills them all.
final class ProcessTable {
    /// In the order in which they began.
    private(set) var threads: [GuestThread] = []
    private(set) var processes: [GuestProcess] = []
    private(set) var processesStarted: Int = 0
    /// Set by whatever may have left a signal pending.
    var mayHaveSignals: Bool = false
    let isIsolated: Bool
    private let keeper: Tracee

    init(_ launch: Launcher.Launch) {
        keeper = launch.keeper
        isIsolated = launch.isIsolated
        add(launch.program, madeBy: nil)
    }

    deinit {
        for process in processes.reversed() { end(process) }
        // In a namespace it cannot end before all others have.
        kill(keeper.id, SIGKILL)
        keeper.reap()
    }

    /// The process that holds the shared page, as programs know it.
    var keeperID: pid_t { isIsolated ? 1 : keeper.id }

    func threads(of process: GuestProcess) -> [GuestThread] { threads.filter { $0.process === process } }

    @discardableResult func add(_ tracee: Tracee, madeBy parent: GuestThread?) -> GuestThread {
        let status = ThreadStatus(of: tracee.id)
        let process: GuestProcess
        if let parent, parent.process.id == status.process {
            process = parent.process
        } else {
            process = GuestProcess(id: tracee.id, ownID: status.ownID)
            processes.append(process)
            processesStarted += 1
        }
        threads.append(GuestThread(tracee, in: process, ownID: status.ownID))
        return threads[threads.count - 1]
    }

    /// For a thread that has begun to end, in a process that goes on.
    func end(_ thread: GuestThread) {
        thread.state = .gone
        thread.call = nil
        thread.tracee.reap()
        threads.removeAll { $0 === thread }
    }

    /// When it returns, the process's files are closed and its parent can wait for it.
    func end(_ process: GuestProcess) {
        kill(process.id, SIGKILL)
        // The kernel tells of a leader's end only after that of all other threads.
        for thread in threads(of: process).reversed() { end(thread) }
        processes.removeAll { $0 === process }
        releaseLender(of: process)
        for thread in threads where thread.wait?.isForChild == true { thread.wake() }
        mayHaveSignals = true
    }

    func releaseLender(of process: GuestProcess) {
        if let lender = process.lender.take(), case .lent = lender.state { lender.state = .ready }
    }
}
