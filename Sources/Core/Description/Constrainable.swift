/// A field or its key, which can say what a scenario may give for it and when that has an effect.
///
/// A message from a check follows the field's name, and gives the cause and a way out. Checks are made only of
/// fields that a scenario gives.
package protocol Constrainable {
    func changing(_ change: (inout Field.Constraints) -> Void) -> Self
}

extension Constrainable {
    /// The same, where it does nothing unless the condition holds.
    package func only(_ condition: Condition) -> Self { changing { $0.conditions.append(condition) } }

    /// The same, where none of these may be given beside it.
    package func excluding(_ others: [Field]) -> Self { changing { $0.rivals = others.map(\.name) } }

    /// The same, where it means nothing without the other.
    package func needing(_ other: Field) -> Self { changing { $0.companion = other.name } }

    /// The same, for a role that takes it and has no use for it.
    package func idle(_ reason: String) -> Self { changing { $0.idleness = reason } }

    /// The same, where a run with some of its values would be wrong. Every value is checked, even one that varies.
    package func refusing(_ objection: @escaping @Sendable (Settings) -> String?) -> Self {
        changing { $0.refusals.append(objection) }
    }

    /// The same, with a check that sees the rest of the scenario.
    package func checking(
        as severity: Diagnostic.Severity = .warning, _ objections: @escaping @Sendable (SettingContext) -> [String]
    ) -> Self {
        changing { $0.checks.append((severity, objections)) }
    }

    /// The same, where some of its values are harmless but not fully honoured.
    package func warning(_ objection: @escaping @Sendable (SettingContext) -> String?) -> Self {
        checking { objection($0).map { [$0] } ?? [] }
    }
}

extension Key {
    /// The same, for a time that the wire carries as a whole number of `unit`.
    package func sent(in unit: Interval) -> Key {
        warning { situation in
            guard case .interval(let time)? = situation.settings.values[field.name],
                !time.nanoseconds.isMultiple(of: unit.nanoseconds)
            else { return nil }
            return "is rounded on the wire; write a multiple of \(unit)"
        }
    }
}
