/// The names that `do:` knows besides the protocols' actions.
@usableFromInline package enum FaultKind: String, CaseIterable, Sendable {
    case offline, online, partition, heal, degrade, reset, crash, restart, freeze, thaw, skew, churn
}

extension FaultKind {
    /// Those that end by themselves or after their `for`, and so can be drawn at random.
    package static let passing: [FaultKind] = [.offline, .partition, .degrade, .reset, .crash, .freeze, .skew]

    /// Whether it is over in an instant.
    package var isBrief: Bool { [.reset, .restart, .online, .heal, .thaw].contains(self) }
}
