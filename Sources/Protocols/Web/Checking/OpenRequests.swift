import SquallCore

/// The requests on a real peer's connection that have no answer yet. It notes each as a call, for the metrics.
package struct OpenRequests {
    private var requests: Fifo<(started: Instant, tickets: [Ticket])> = Fifo()

    package init() {}

    package var isEmpty: Bool { requests.isEmpty }

    /// `publishes` notes the publishes that the request makes, and returns their tickets.
    package mutating func start(_ context: inout Context, publishes: (inout Context) -> [Ticket] = { _ in [] }) {
        context.note(.callStarted())
        let tickets = publishes(&context)
        requests.append((context.now, tickets))
    }

    /// Ends the oldest, if there is one. Returns the tickets of its publishes, for the caller to settle.
    @discardableResult package mutating func end(succeeded: Bool, _ context: inout Context) -> [Ticket]? {
        guard let (started, tickets) = requests.popFirst() else { return nil }
        context.note(.callEnded(started: started, succeeded: succeeded))
        return tickets
    }
}
