import SquallCore
import SquallModel

/// One protocol's checker, with its context.
struct ProtocolChecker: ~Copyable {
    let entries: [(number: Int, rule: Rule)]
    var checker: any Checker & ~Copyable
    var context: RuleContext

    init(_ ruleChecking: RuleChecking, _ topology: Topology) {
        entries = ruleChecking.entries
        checker = ruleChecking.makeChecker(topology.directory.count)
        context = RuleContext(ruleChecking, topology)
    }

    mutating func caveat(about gauge: Gauge, among nodes: NodeSet?) -> Caveat? {
        checker.caveat(about: gauge, among: nodes, context)
    }

    /// A deadline is looked at only once all of its instant has happened.
    @inline(__always) mutating func advance(to time: Instant) {
        if context.reminders.nextDue < time { remind(before: time) }
        context.now = time
    }

    @inline(never) private mutating func remind(before time: Instant) {
        context.nextRecord = time
        while context.reminders.nextDue < time {
            let (place, reminder) = context.reminders.removeFirst()
            context.now = place.time
            checker.remind(reminder, &context)
        }
    }
}
