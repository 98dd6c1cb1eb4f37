import SquallCore
import SquallModel

/// Sums up `error` events by their code, since a refused step would otherwise show only in a trace.
struct ErrorLog {
    private(set) var summaries: [ErrorSummary] = []
    private var indices: [Symbol: Int] = [:]

    mutating func add(
        _ event: Event, on node: NodeID, at time: Instant, _ directory: NodeDirectory, _ symbols: borrowing SymbolTable
    ) {
        let index = indices[event.labels.0] ?? summaries.count
        if index == summaries.count {
            indices[event.labels.0] = index
            summaries.append(
                ErrorSummary(
                    code: symbols[event.labels.0].text, node: directory.name(of: node), first: time,
                    message: event.data.text))
        }
        summaries[index].count += 1
    }
}
