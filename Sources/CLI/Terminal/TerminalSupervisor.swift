import SquallWorkers

/// Shows long work on the terminal, and stops it at Ctrl-C.
struct TerminalSupervisor: Supervisor {
    let progress: Progress
    /// What the user is told is left of the work after an interruption.
    let remains: String

    func show(progress text: @autoclosure () -> String) { progress.show(text()) }
    func warn(_ message: String) { Terminal.warn(message) }
    func checkForInterruption() throws { try Signals.check(leaving: remains) }
}
