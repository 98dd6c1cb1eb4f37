import SquallCodecs
import SquallCore

extension EventType {
    /// Every node that a program plays has it.
    package static let output: EventType = EventType(
        "output", "The program printed a line. data is the same text, if that is JSON",
        fields: [EventField("text", .data), EventField("data", .data) { (try? JSON(parsing: $0)) == nil ? nil : $0 }])
}
