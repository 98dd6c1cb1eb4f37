import SquallCore
import SquallModel
import SquallRunner
import SquallWorkers

extension Memory {
    static func watch(exitingWith status: Int32) {
        ofProcess.exitWhenExhausted(saying: "squall: error: \(OutOfMemory())\n", status: status)
    }

    /// Says so before a run starts, since the kernel would end it without a word.
    static func admit(_ plans: [Plan]) throws(UsageError) {
        guard let plan = plans.max(by: { $0.topology.directory.count < $1.topology.directory.count }) else { return }
        let count = plan.topology.directory.count
        let (subject, room) = ("the \(count) nodes of '\(plan.name)'", "and there is \(ofProcess.available) here")
        switch ofProcess.fit(ofNodes: count) {
        case .likely: break
        case .doubtful(let usual): Terminal.warn("\(subject) may need \(usual) of memory or more, \(room)")
        case .impossible(let least):
            throw UsageError("\(subject) need over \(least) of memory, \(room); lower 'count', or use a larger machine")
        }
    }
}
