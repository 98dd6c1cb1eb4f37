import SquallCodecs
import SquallCore
import SquallWeb

/// A member of a cluster, as a machine. All that a crash loses is in its ``Member``.
struct Server: Machine {
    typealias Command = Never

    enum Timer: UInt8, TimerName {
        case tick, campaign, token
    }

    static let elected: EventType = EventType(
        "elected", "The member became the coordinator of a group of subjects",
        fields: [EventField("group", .first, .number), EventField("epoch", .data, .number)])
    static let offlineNotification: EventType = EventType(
        "offline_notification",
        "The subject's coordinator would notify an external "
            + "service of a message, for a subscriber that is offline",
        fields: [
            EventField("channel", .first), EventField("subject", .first), EventField("token", .second),
            EventField("data", .data),
        ])

    static var name: String { "server" }

    static let role: Role = Role(
        name, "A member of a cluster: sockets, the HTTP transport and REST on one port", stance: .listens,
        options: ServerOptions.fields,
        events: [EventType.state(Cluster.Service.self), elected, offlineNotification]
            + EventType.messages(
                named: Frame.Kind.allCases.map(\.rawValue) + ClusterMessage.Kind.allCases.map(\.rawValue)),
        defects: ServerDefect.descriptions
    ) { Server(ServerOptions($0)) }

    private let options: ServerOptions
    private var member: Member?
    /// What was on disk when the process started.
    private var promises: [Int] = []

    private init(_ options: ServerOptions) { self.options = options }

    var durable: [Int] {
        get { member?.cluster.promises ?? promises }
        set { promises = newValue }
    }

    mutating func handle(_ input: Input, _ context: inout Context) {
        if case .started = input {
            HTTPServer.listen(acceptQueue: options.acceptQueue, &context)
            member = Member(Cluster(options, promises: promises, &context), &context)
        }
        member?.takeTurn(&context) { $0.handle(input, &$1) }
    }

    mutating func timerFired(_ timer: Timer, _ context: inout Context) {
        member?.takeTurn(&context) { member, context in
            switch timer {
            case .tick:
                member.cluster.tick(&context)
                member.readNews(&context)
                member.answerOverdueParked(&context)
            case .campaign: member.cluster.review(&context)
            case .token: member.checkTokens(&context)
            }
        }
    }
}

extension Condition {
    /// For a client's setting that needs something of a server. A scripted one may do anything.
    static func withServer(_ text: String, _ test: @escaping @Sendable (Settings) -> Bool) -> Condition {
        Condition("on a server \(text)") {
            $0.options(ofRole: Server.name).contains(where: test) || !$0.options(ofRole: ScriptedPeer.name).isEmpty
        }
    }
}
