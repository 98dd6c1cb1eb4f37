/// Whoever has started long work, such as an exploration or a sweep. It hears how the work goes, and may stop it.
package protocol Supervisor {
    /// Called often, so the text is made only if it is to be shown.
    func show(progress: @autoclosure () -> String)
    func warn(_ message: String)
    /// Called often. What it throws ends the work.
    func checkForInterruption() throws
}
