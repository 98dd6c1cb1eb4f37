import SquallCore

/// The calls of one application that have yet to end, for the rule that each ends once, by its deadline.
package struct OpenCalls {
    package enum Ending {
        case inTime(deadline: Instant)
        case late(deadline: Instant)
        case repeated
    }

    /// By ticket.
    private var deadlines: NumberMap<Instant> = NumberMap()

    package init() {}

    package mutating func start(_ ticket: Ticket, deadline: Instant) {
        deadlines.set(deadline, for: Int(ticket.number))
    }

    package mutating func end(_ ticket: Ticket, on node: NodeID, _ context: borrowing RuleContext) -> Ending {
        guard let deadline = deadlines.remove(Int(ticket.number)) else { return .repeated }
        return context.isOverdue(deadline, on: node) ? .late(deadline: deadline) : .inTime(deadline: deadline)
    }

    /// Those that should have ended by now, in the order of their tickets.
    package func overdue(on node: NodeID, _ context: borrowing RuleContext) -> [(ticket: Int, deadline: Instant)] {
        var overdue: [(ticket: Int, deadline: Instant)] = []
        for (ticket, deadline) in deadlines.entries where context.isOverdue(deadline, on: node) {
            overdue.append((ticket, deadline))
        }
        return overdue
    }
}

extension RuleContext {
    /// Whether the node has had time to act on a deadline, even if it was frozen then.
    package func isOverdue(_ deadline: Instant, on node: NodeID) -> Bool {
        deadline + Connection.patience < now && awakeSince(node) + Connection.patience < now && party(node).isPrompt
    }
}
