import SquallCore
import SquallModel
import SquallRunner
import SquallSimulator

/// Notes how long each attempt to connect took, if it succeeded.
final class ConnectTimer: RunListener {
    private(set) var times: Histogram = Histogram()
    private var attempts: [NodeID: Instant] = [:]

    func tap(_ taps: inout Taps) {}

    func add(_ record: Record, _ symbols: borrowing SymbolTable) {
        switch record.body {
        case .note(.connectAttempted): attempts[record.node] = record.time
        case .note(.connected):
            if let start = attempts.removeValue(forKey: record.node) { times.add(record.time - start) }
        default: break
        }
    }
}
