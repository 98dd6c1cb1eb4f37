import SquallCore

enum RouterDefect: String, Defect {
    case acceptAnyLogin = "accept_any_login"
    case numericPort = "numeric_port"
    case reuseSessionKey = "reuse_session_key"
    case reuseSessionID = "reuse_session_id"
    case noGreeting = "no_greeting"
    case ignorePings = "ignore_pings"
    case restampPong = "restamp_pong"
    case numericHandles = "numeric_handles"
    case nullPayloads = "null_payloads"
    case silentRefusal = "silent_refusal"
    case acceptAnyToken = "accept_any_token"
    case trustClients = "trust_clients"
    case ignoreKeyRights = "ignore_key_rights"
    case lateAcknowledgement = "late_ack"
    case deliverAfterLeave = "deliver_after_leave"
    case deliverToSenders = "deliver_to_senders"
    case dropHandle = "drop_handle"
    case dropSequence = "drop_sequence"
    case ignoreTargets = "ignore_targets"
    case leakSystemEvents = "leak_system_events"
    case shortIdentity = "short_identity"
    case silentJoins = "silent_joins"
    case doubleJoin = "double_join"
    case ghostMembers = "ghost_members"
    case endTwice = "end_twice"
    case firstPartOnly = "first_part_only"
    case firstCalleeOnly = "first_callee_only"
    case forgetOrphans = "forget_orphans"
    case noTracker = "no_tracker"

    var description: DefectDescription {
        let (help, rule): (String, DataBridgesRule) =
            switch self {
            case .acceptAnyLogin: ("Logs a bad credential in as a client", .credential)
            case .numericPort: ("Gives wsport as a number", .loginReply)
            case .reuseSessionKey: ("Lets one session key open any number of sockets", .sessionKey)
            case .reuseSessionID: ("Gives every session the same id", .freshSession)
            case .noGreeting: ("Opens the socket, but gives no session", .greeting)
            case .ignorePings: ("Does not answer Engine.IO's pings", .heartbeat)
            case .restampPong: ("Puts its own time in an rttpong", .roundTrip)
            case .numericHandles: ("Sends handles back as numbers", .fieldTypes)
            case .nullPayloads: ("Attaches no payload where it is empty", .payload)
            case .silentRefusal: ("Refuses a request without an answer", .answered)
            case .acceptAnyToken: ("Does not check trust tokens", .token)
            case .trustClients: ("Lets a client make requests that need the secret", .secret)
            case .ignoreKeyRights: ("Lets every key publish and call", .keyRights)
            case .lateAcknowledgement:
                ("Acknowledges a subscription only after its first delivery", .afterAcknowledgement)
            case .deliverAfterLeave: ("Acknowledges a leave, and goes on delivering", .afterLeave)
            case .deliverToSenders: ("Delivers to a member that connected only to send", .sendOnly)
            case .dropHandle: ("Delivers without the receiver's own handle", .handle)
            case .dropSequence: ("Leaves sequence numbers out of deliveries", .delivered)
            case .ignoreTargets: ("Delivers to all, whatever session a backend names", .targets)
            case .leakSystemEvents: ("Gives clients' events on a system channel to other clients", .systemChannel)
            case .shortIdentity: ("Names members without their sysid", .identity)
            case .silentJoins: ("Announces no join", .announced)
            case .doubleJoin: ("Announces each join twice", .paired)
            case .ghostMembers: ("Announces no leave when a member's socket ends", .paired)
            case .endTwice: ("Passes a call's last response on twice", .endsOnce)
            case .firstPartOnly: ("Forgets a call after the first part of its response", .routed)
            case .firstCalleeOnly: ("Gives all of a server's calls to one backend", .shared)
            case .forgetOrphans: ("Does not fail the calls of a callee that has gone", .orphans)
            case .noTracker: ("Does not tell a callee that its response was lost", .tracker)
            }
        return DefectDescription(self, help, breaks: rule.rule)
    }
}
