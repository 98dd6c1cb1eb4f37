import SquallCore

enum LibraryDefect: String, Defect {
    case retryAtOnce = "retry_at_once"
    case neverReconnected = "never_reconnected"
    case unmarkedException = "unmarked_exception"
    case silentTimeout = "silent_timeout"
    case noCallTimer = "no_call_timer"
    case hangOnRouterError = "hang_on_router_error"
    case hideRefusals = "hide_refusals"
    case hideFullQueue = "hide_full_queue"
    case clockInSeconds = "clock_in_seconds"
    case keepOldSocket = "keep_old_socket"
    case stopAfterRefusal = "stop_after_refusal"
    case noticeDisconnects = "notice_disconnects"
    case reservedEvents = "reserved_events"
    case lateReply = "late_reply"
    case noReplay = "no_replay"
    case staleToken = "stale_token"

    var description: DefectDescription {
        let (help, rule): (String, DataBridgesRule) =
            switch self {
            case .retryAtOnce: ("Reconnects with no wait, as on iOS", .backoff)
            case .neverReconnected: ("Stays reconnecting once it is back, as on iOS", .truthfulState)
            case .unmarkedException: ("Sends an exception as a reply, as on iOS", .marksExceptions)
            case .silentTimeout: ("Does not tell the router of a call that it gave up, as on iOS", .givesUp)
            case .noCallTimer: ("Never times a call out, as in Python", .settlesCalls)
            case .hangOnRouterError: ("Never ends an RPC call that the router failed, as in Python", .settlesCalls)
            case .hideRefusals: ("Raises no event for a refused subscription, as in Python", .reports)
            case .hideFullQueue: ("Raises no event for a full queue, as in Python", .reports)
            case .clockInSeconds: ("Times its rttping in seconds, as in Python", .milliseconds)
            case .keepOldSocket: ("Leaves its socket open when told to reconnect, as in Python", .closesOldSocket)
            case .stopAfterRefusal: ("Stops silently if a retry gets no session, as in Python", .truthfulState)
            case .noticeDisconnects:
                ("Treats a rate limit's notice as a lost connection, as all three real libraries do", .truthfulState)
            case .reservedEvents:
                ("Publishes events that start with dbridges:, as all three real libraries do", .eventName)
            case .lateReply: ("Keeps a call that timed out, so that a late reply ends it again", .settlesCalls)
            case .noReplay: ("Does not repeat its requests on a new session", .replays)
            case .staleToken: ("Uses its first token for each name on every session", .freshToken)
            }
        return DefectDescription(self, help, breaks: rule.rule)
    }
}
