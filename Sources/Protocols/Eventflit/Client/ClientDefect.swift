import SquallCore

enum ClientDefect: String, Defect {
    case appendRoster = "append_roster"
    case doubleSubscribe = "double_subscribe"
    case staleAuth = "stale_auth"
    case noResubscribe = "no_resubscribe"
    case noHeartbeat = "no_heartbeat"
    case ignoreCloseCodes = "ignore_close_codes"
    case ignorePingEvents = "ignore_ping_events"
    case eagerClientEvents = "eager_client_events"

    var description: DefectDescription {
        let (help, rule): (String, EventflitRule) =
            switch self {
            case .appendRoster: ("Adds each acknowledgement's roster to the one that it has", .rosterReplaced)
            case .doubleSubscribe: ("Keeps no pending state, and so asks for a channel twice", .subscribesOnce)
            case .staleAuth: ("Uses an auth reply that outlived its socket", .freshSignature)
            case .noResubscribe: ("Still counts its channels as joined after a reconnect", .resubscribes)
            case .noHeartbeat: ("Never pings, and so stays connected on a dead socket", .noticesDeadSocket)
            case .ignoreCloseCodes: ("Retries on its usual schedule, whatever the close code", .obeysCloseCodes)
            case .ignorePingEvents: ("Answers ping frames, but not the protocol's own ping", .answersPing)
            case .eagerClientEvents: ("Sends client events without waiting for the subscription", .clientEventsWait)
            }
        return DefectDescription(self, help, breaks: rule.rule)
    }
}
