import SquallCore

/// A checker for a protocol over HTTP and WebSocket. The defaults give its ``ConnectionTracker`` what that needs.
///
/// Streams, events and notes have no default: they come with every message, and a default would not be specialised.
package protocol WireChecker: Checker, ~Copyable {
    var tracker: ConnectionTracker { get set }

    /// The tracker has already ended the script of a node that crashed.
    mutating func judge(_ fault: FaultKind, on node: NodeID, _ context: inout RuleContext)
    /// One of the checker's own reminders is due. Their topics count from 1.
    mutating func judge(_ reminder: RuleContext.Reminder, _ context: inout RuleContext)
}

extension WireChecker where Self: ~Copyable {
    package mutating func watch(_ fault: FaultKind, on node: NodeID, _ context: inout RuleContext) {
        if fault == .crash { tracker.endScript(of: node, &context) }
        judge(fault, on: node, &context)
    }

    package mutating func remind(_ reminder: RuleContext.Reminder, _ context: inout RuleContext) {
        if reminder.topic == ConnectionTracker.topic {
            tracker.remind(reminder.subject, &context)
        } else {
            judge(reminder, &context)
        }
    }

    package mutating func judge(_ reminder: RuleContext.Reminder, _ context: inout RuleContext) {}

    package mutating func finish(_ context: inout RuleContext) { tracker.finish(&context) }
}
