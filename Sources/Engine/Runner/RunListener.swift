import SquallCore
import SquallModel
import SquallSimulator

/// Sees every record of a run, as it happens.
package protocol RunListener: AnyObject {
    /// Nil unless it needs no records but events of these kinds. It may then be given its packets apart.
    var onlyEvents: [EventKind]? { get }

    /// Asks for the records that only it needs.
    func tap(_ taps: inout Taps)
    func add(_ record: Record, _ symbols: borrowing SymbolTable)
    /// The capture takes those that are kept apart. A run has only one of its network.
    func take(_ packets: inout PacketQueue)
    /// Right after the record that showed it, if some listener has asked for violations.
    func add(_ violation: Violation)
    /// A step that the plan lacked at the start, and all the secrets that are known with it.
    func add(_ step: Step, masking secrets: Secrets)
}

extension RunListener {
    package var onlyEvents: [EventKind]? { nil }

    package func take(_ packets: inout PacketQueue) {}

    package func add(_ violation: Violation) {}
    package func add(_ step: Step, masking secrets: Secrets) {}
}
