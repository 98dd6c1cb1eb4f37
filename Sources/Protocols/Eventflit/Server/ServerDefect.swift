import SquallCore
import SquallParts

enum ServerDefect: String, Defect {
    case acceptAnyKey = "accept_any_key"
    case acceptAnyVersion = "accept_any_version"
    case bareGreeting = "bare_greeting"
    case reuseSocketID = "reuse_socket_id"
    case closeWithoutCode = "close_without_code"
    case ignorePingFrames = "ignore_ping_frames"
    case ignorePingEvents = "ignore_ping_events"
    case ignorePongFrames = "ignore_pong_frames"
    case objectData = "object_data"
    case silentRefusal = "silent_refusal"
    case acceptAnyName = "accept_any_name"
    case acceptAnySignature = "accept_any_signature"
    case acceptAnySignIn = "accept_any_sign_in"
    case ignoreUnsubscribe = "ignore_unsubscribe"
    case presencePerSocket = "presence_per_socket"
    case earlyLeave = "early_leave"
    case rosterOmitsJoiner = "roster_omits_joiner"
    case ghostMembers = "ghost_members"
    case echoClientEvents = "echo_client_events"
    case publicClientEvents = "public_client_events"
    case anonymousClientEvents = "anonymous_client_events"
    case noRateLimit = "no_rate_limit"
    case noCacheMiss = "no_cache_miss"
    case unsignedAPI = "unsigned_api"
    case ignoreSocketID = "ignore_socket_id"
    case firstEventOnly = "first_event_only"
    case noBatches = "no_batches"
    case countSockets = "count_sockets"
    case noSizeLimit = "no_size_limit"
    case unsignedWebhooks = "unsigned_webhooks"

    var description: DefectDescription {
        let (help, rule): (String, any RuleBook) =
            switch self {
            case .acceptAnyKey: ("Greets a socket with any key", ChannelsRule.refusal)
            case .acceptAnyVersion: ("Greets a socket with any protocol version, or none", ChannelsRule.version)
            case .bareGreeting: ("Leaves activity_timeout out of its greeting", ChannelsRule.greeting)
            case .reuseSocketID: ("Gives every socket the same id", ChannelsRule.freshSocketID)
            case .closeWithoutCode: ("Follows a fatal error with close code 1000", ChannelsRule.closeCode)
            case .ignorePingFrames: ("Does not answer ping frames", WebRule.pingAnswered)
            case .ignorePingEvents: ("Does not answer the protocol's own ping", ChannelsRule.pingAnswered)
            case .ignorePongFrames:
                ("Counts only text as activity, and so prunes idle clients", ChannelsRule.keepsActive)
            case .objectData: ("Sends the data of acknowledgements as an object", ChannelsRule.stringData)
            case .silentRefusal: ("Refuses a subscription without an error", ChannelsRule.subscribeAnswered)
            case .acceptAnyName: ("Acknowledges channels with any name", ChannelsRule.channelName)
            case .acceptAnySignature: ("Does not check a subscription's signature", ChannelsRule.signature)
            case .acceptAnySignIn: ("Does not check a sign-in's signature", ChannelsRule.signIn)
            case .ignoreUnsubscribe: ("Goes on delivering after an unsubscribe", ChannelsRule.subscribedOnly)
            case .presencePerSocket: ("Announces a join and a leave for each socket", ChannelsRule.oneJoinPerUser)
            case .earlyLeave: ("Announces a leave when any of a user's sockets goes", ChannelsRule.leaveLast)
            case .rosterOmitsJoiner: ("Sends the roster as it was before the join", ChannelsRule.roster)
            case .ghostMembers: ("Announces no leave", ChannelsRule.announced)
            case .echoClientEvents: ("Sends a client event to its sender too", ChannelsRule.noEcho)
            case .publicClientEvents: ("Passes client events on in public channels", ChannelsRule.clientEventAllowed)
            case .anonymousClientEvents: ("Leaves user_id off client events", ChannelsRule.clientEventUser)
            case .noRateLimit: ("Passes on any number of client events", ChannelsRule.rateLimit)
            case .noCacheMiss: ("Says nothing when a cache channel is empty", ChannelsRule.cacheAnswered)
            case .unsignedAPI: ("Does not check signatures in the HTTP API", ChannelsRule.apiSignature)
            case .ignoreSocketID: ("Delivers to the socket that a publish leaves out", ChannelsRule.exclusion)
            case .firstEventOnly: ("Delivers only the first event of a batch", ChannelsRule.delivered)
            case .noBatches: ("Does not know /batch_events", ChannelsRule.publishes)
            case .countSockets: ("Gives the number of sockets as user_count", ChannelsRule.queries)
            case .noSizeLimit: ("Takes events over max_event_size", ChannelsRule.apiLimits)
            case .unsignedWebhooks: ("Signs webhooks over the wrong text", ChannelsRule.webhookSignature)
            }
        return DefectDescription(self, help, breaks: rule.rule)
    }
}
