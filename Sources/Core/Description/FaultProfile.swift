/// What a protocol's guarantees put up with, and where it is worth hitting. Random faults are drawn by it.
package struct FaultProfile: Sendable {
    /// How far faults may go on the nodes of one role. A role that has none tolerates anything.
    package struct Limit: Sendable {
        package let role: String
        package let faults: [FaultKind]
        /// If only one node may be struck at a time: how long it needs after a fault, before the next.
        package let rest: Interval?
        package let reason: String

        package init(_ role: Role, faults: [FaultKind] = FaultKind.passing, rest: Interval? = nil, _ reason: String) {
            (self.role, self.faults, self.rest, self.reason) = (role.name, faults, rest, reason)
        }
    }

    /// An event after which much is half done.
    package struct Moment: Sendable {
        package let name: String
        package let role: String
        package let event: String
        package let condition: (field: String, value: String)?

        package init(_ name: String, _ role: Role, _ event: String, where condition: (String, String)? = nil) {
            (self.name, self.role, self.event, self.condition) = (name, role.name, event, condition)
        }
    }

    /// A change that a role's `state` event can tell of.
    package struct Transition: Hashable, Sendable {
        package let role: String
        package let from: String
        package let to: String

        package init(role: String, from: String, to: String) { (self.role, self.from, self.to) = (role, from, to) }

        package static func all<State: LifeCycle>(of role: Role, _: State.Type) -> [Transition] {
            State.transitions.flatMap { from, next in
                next.map { Transition(role: role.name, from: from.rawValue, to: $0.rawValue) }
            }
        }

        package func text(in protocolName: String) -> String { "\(protocolName).\(role): \(from) -> \(to)" }
    }

    package let limits: [Limit]
    package let moments: [Moment]
    package let transitions: [Transition]

    package init(limits: [Limit] = [], moments: [Moment] = [], transitions: [Transition] = []) {
        (self.limits, self.moments, self.transitions) = (limits, moments, transitions)
    }

    package func limit(of role: Role) -> Limit? { limits.first { $0.role == role.name } }
}
