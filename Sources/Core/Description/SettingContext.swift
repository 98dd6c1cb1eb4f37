/// What a scenario says round a setting, which decides whether that has any effect.
package struct SettingContext {
    /// The options, arguments or entry in which the setting stands.
    package var settings: Settings
    /// Those of the node.
    package let options: Settings
    /// Whether the node's work takes time.
    package let hasCPU: Bool
    /// The actions and faults that the node may be given. Nil if a program adds steps during the run.
    private let verbs: Set<String>?
    private let optionsByRole: [String: [Settings]]

    /// `optionsByRole` has those of each group in the node's protocol.
    package init(options: Settings, hasCPU: Bool, verbs: Set<String>?, optionsByRole: [String: [Settings]]) {
        settings = options
        self.options = options
        self.hasCPU = hasCPU
        self.verbs = verbs
        self.optionsByRole = optionsByRole
    }

    package func mayDo(_ verb: String) -> Bool { verbs?.contains(verb) ?? true }

    package func options(ofRole role: String) -> [Settings] { optionsByRole[role] ?? [] }
}

/// When a setting has an effect. `explain` prints it, and a scenario that gives the setting otherwise gets a warning.
package struct Condition: Sendable {
    /// It follows the word "only", as in "only with webhooks: true".
    package let text: String
    package let holds: @Sendable (SettingContext) -> Bool

    package init(_ text: String, holds: @escaping @Sendable (SettingContext) -> Bool) {
        self.text = text
        self.holds = holds
    }

    package static func with(_ key: Key<Bool>, _ value: Bool = true) -> Condition {
        Condition("with \(key.field.name): \(value)") { $0.settings[key] == value }
    }

    package static func with<Choice: RawRepresentable<String>>(_ key: Key<Choice>, _ choices: Choice...) -> Condition {
        let names = choices.map(\.rawValue)
        return Condition("with \(key.field.name): \(names.joined(separator: " or "))") {
            names.contains($0.settings[key].rawValue)
        }
    }

    package static func with(_ field: Field) -> Condition {
        Condition("with \(field.name)") { $0.settings.gives(field) }
    }

    package static func without(_ field: Field) -> Condition {
        Condition("without \(field.name)") { !$0.settings.gives(field) }
    }

    package static func withStep(_ verb: String) -> Condition { Condition("with a \(verb) step") { $0.mayDo(verb) } }

    package func or(_ other: Condition) -> Condition {
        Condition("\(text), or \(other.text)") { holds($0) || other.holds($0) }
    }
}
