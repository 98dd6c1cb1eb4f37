/// The rules that hold for every program, whatever its role.
@usableFromInline package enum ProgramRule: Int, RuleSet, Sendable {
    case exit, limits

    @usableFromInline package var rule: Rule {
        switch self {
        case .exit:
            Rule("program.exit", "program", .must, "not exit with an error, or die of a signal", source: .choice)
        case .limits:
            Rule("program.limits", "program", .must, "not spin, fork without end or flood its output", source: .choice)
        }
    }
}

/// What the machine of a program tells the judge.
@usableFromInline package enum ProgramNote: Sendable {
    case started
    /// It takes steps, and reports its own events.
    case isAdapter
    /// The symbol says how, as the rest of a sentence that starts with the node's name.
    case broke(ProgramRule, Symbol)
}
