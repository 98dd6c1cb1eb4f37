import SquallCodecs
import SquallCore

/// How far a replication has got.
struct Progress: Equatable {
    enum Status: String, CaseIterable {
        case active = "Active"
        case idle = "Idle"
        case offline = "Offline"
        case stopped = "Stopped"
    }

    enum Phase: String, CaseIterable {
        case running, done
        /// A continuous one that has caught up once.
        case live
    }

    static let event: EventType = EventType(
        "progress",
        "A replication's progress changed. status is Active, Idle, Offline or Stopped, "
            + "and phase is running, done or live. text reads like pull: 3/8 (running)",
        fields: [
            EventField("database", .first),
            EventField("direction", .second, .choice(Direction.allCases.map(\.rawValue))),
            EventField("status", .third, .choice(Status.allCases.map(\.rawValue))), EventField("tag", .fourth),
            EventField("current", .data, .number) { $0.split(at: " ")?.after.split(at: "/")?.before },
            EventField("total", .data, .number) { $0.split(at: "/")?.after.split(at: " ")?.before },
            EventField("phase", .data, .choice(Phase.allCases.map(\.rawValue))) {
                phase(in: $0).map { Bytes($0.rawValue) }
            },
            EventField("text", .data),
        ])

    var status: Status = .active
    var phase: Phase = .running
    /// In revisions.
    var current: Int = 0
    var total: Int = 0

    static func phase(in text: Bytes) -> Phase? {
        text.split(at: "(").flatMap { $0.after.split(at: ")") }.flatMap { Phase(rawValue: $0.before.text) }
    }

    func emit(_ direction: Direction, of database: Bytes, tag: Bytes, _ context: inout Context) {
        context.emit(
            Event(
                Self.event.kind, context.symbol(database), context.symbol(text: direction.rawValue),
                context.symbol(text: status.rawValue), context.symbol(tag),
                data: "\(direction.rawValue): \(current)/\(total) (\(phase.rawValue))"))
    }
}
