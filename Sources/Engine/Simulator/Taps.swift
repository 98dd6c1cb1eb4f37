import SquallCore

/// Which records the listeners of a run need, where that may differ from the usual. None of it changes what happens.
package struct Taps {
    package enum Packets: Equatable {
        case none
        /// Every packet, as it leaves its sender.
        case all
        /// What one node sends and receives.
        case at(NodeID)

        @inline(__always) func includesDepartures(from node: NodeID) -> Bool {
            if case .all = self { true } else { includesArrivals(at: node) }
        }

        @inline(__always) func includesArrivals(at node: NodeID) -> Bool {
            if case .at(node) = self { true } else { false }
        }
    }

    package var packets: Packets = .none
    /// Whether they skip the records, which is quicker if nobody needs them in order with those.
    package var keepsPacketsApart: Bool = false
    /// Whether the size of each packet and of each queue is recorded.
    package var traffic: Bool = true
    /// Whether the end of each packet's journey is recorded.
    package var journeys: Bool = false
    /// Whether listeners are told of violations as they are found.
    package var violations: Bool = false
    /// Whether all machines emit `sent` and `received`.
    package var messages: Bool = false
    /// Those that do so anyway, until a time.
    package var messagesOf: [(nodes: NodeSet, until: Instant)] = []
    /// The simulator stops right after an event of these kinds, so that a trigger can act before anything else does.
    package var triggers: [EventKind] = []

    package init() {}
}
