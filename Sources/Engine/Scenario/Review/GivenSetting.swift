import SquallCore
import SquallModel

/// An option or argument that a scenario gives, at any depth.
struct GivenSetting {
    let field: Field
    /// The options, arguments or entry in which it stands.
    let settings: Settings
    let position: SourcePosition

    /// `settings` are what was read from `node`.
    static func all(in node: YAMLNode?, read settings: Settings, by fields: [Field]) -> [GivenSetting] {
        fields.flatMap { field -> [GivenSetting] in
            guard let entry = node?.entry(field.name) else { return [] }
            return [GivenSetting(field: field, settings: settings, position: entry.position)]
                + all(below: entry.value, read: settings.values[field.name], as: field.kind)
        }
    }

    private static func all(below node: YAMLNode, read value: Value?, as kind: Field.Kind) -> [GivenSetting] {
        switch (kind, value) {
        case (.record(let fields), .record(let settings)): all(in: node, read: settings, by: fields)
        case (.named(let kind), .named(_, let values)):
            zip(node.entries ?? [], values).flatMap { all(below: $0.value, read: $1, as: kind) }
        case (.list(let kind), .list(let values)):
            zip(node.items, values).flatMap { all(below: $0, read: $1, as: kind) }
        default: []
        }
    }

    var refusals: [Diagnostic] { field.constraints.refusals.compactMap { $0(settings) }.map { diagnostic(.error, $0) } }

    /// Those of its checks.
    func objections(in situation: SettingContext) -> [Diagnostic] {
        let situation = own(situation)
        return field.constraints.checks.flatMap { check in
            check.objections(situation).map { diagnostic(check.severity, $0) }
        }
    }

    /// Nil if it has an effect. A switch that is left as it was asks for nothing, and so is not idle.
    func idleWarning(in situation: SettingContext) -> Diagnostic? {
        if case .flag = field.kind, settings.values[field.name] == field.defaultValue { return nil }
        if let reason = field.constraints.idleness { return diagnostic(.warning, "does nothing, since \(reason)") }
        let situation = own(situation)
        return field.constraints.conditions.first { !$0.holds(situation) }.map {
            diagnostic(.warning, "does nothing here; it applies only \($0.text)")
        }
    }

    private func diagnostic(_ severity: Diagnostic.Severity, _ message: String) -> Diagnostic {
        Diagnostic(severity, "'\(field.name)' \(message)", at: position)
    }

    private func own(_ situation: SettingContext) -> SettingContext {
        var situation = situation
        situation.settings = settings
        return situation
    }
}

extension Deferred {
    /// Its one value, or those that it has with these bindings.
    func values(at samples: [Bindings]) -> [Value] { isConstant ? [sample] : samples.compactMap { try? value($0) } }
}
