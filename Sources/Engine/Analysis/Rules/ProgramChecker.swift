import SquallCore

/// Judges how programs end.
struct ProgramChecker: Checker {
    static let ruleChecking: RuleChecking = RuleChecking(ProgramRule.entries, checker: { _ in ProgramChecker() })

    func watch(_ note: Note, on node: NodeID, _ symbols: borrowing SymbolTable, _ context: inout RuleContext) {
        switch note {
        case .program(.started):
            for rule in ProgramRule.allCases { context.exercise(rule, by: context.party(node)) }
        case .program(.broke(let rule, let message)):
            context.recordViolation(context.party(node), ofBreaking: rule.rawValue, symbols[message].text, wire: [])
        default: break
        }
    }

    func watch(_ change: StreamChange, on flow: Flow, _ context: inout RuleContext) {}
    func watch(_ event: Event, on node: NodeID, _ symbols: borrowing SymbolTable, _ context: inout RuleContext) {}
    func watch(_ fault: FaultKind, on node: NodeID, _ context: inout RuleContext) {}
    func remind(_ reminder: RuleContext.Reminder, _ context: inout RuleContext) {}
    func finish(_ context: inout RuleContext) {}
}
