import SquallCore

/// An `event` with its `where`.
package struct EventPattern: Sendable {
    package struct Condition: Sendable {
        package let path: FieldPath
        /// The field must pass one of these.
        package let choices: [Test]

        package init(_ path: FieldPath, choices: [Test]) {
            self.path = path
            self.choices = choices
        }
    }

    package enum Test: Sendable {
        case equals(Bytes)
        case differs(Bytes)
        case compares(Bound)
    }

    package let type: EventType
    package let conditions: [Condition]

    package init(_ type: EventType, conditions: [Condition]) {
        self.type = type
        self.conditions = conditions
    }
}

/// A field of an event, and the way into the JSON that it holds: `data.user.id`.
package struct FieldPath: Sendable {
    package let field: EventField
    package let members: [String]

    /// Nil if the event has no such field.
    package init?(_ text: String, in type: EventType) {
        let parts = text.split(separator: ".", omittingEmptySubsequences: false).map(String.init)
        guard let field = type.fields.first(where: { $0.name == parts[0] }) else { return nil }
        guard parts.count == 1 || field.slot == .data else { return nil }
        self.field = field
        members = Array(parts.dropFirst())
    }

    package var text: String { ([field.name] + members).joined(separator: ".") }
}
