import SquallCore

enum ServerDefect: String, Defect {
    case ignoreACL = "ignore_acl"
    case allowAnonymous = "allow_anonymous"
    case forgetWrites = "forget_writes"
    case checkpointConflict = "checkpoint_conflict"
    case truncateReplies = "truncate_replies"
    case immortalSessions = "immortal_sessions"
    case denyMissing = "deny_missing"
    case ignoreSince = "ignore_since"
    case noHistory = "no_history"
    case acceptMalformed = "accept_malformed"
    case allowAnyRoute = "allow_any_route"

    var description: DefectDescription {
        let (help, rule): (String, ConvertigoRule) =
            switch self {
            case .ignoreACL: ("Lets every session read every document", .mayRead)
            case .allowAnonymous: ("Replicates with sessions that have no user", .needsLogin)
            case .forgetWrites: ("Acknowledges pushed revisions without storing them", .writeKept)
            case .checkpointConflict: ("Answers the update of a checkpoint with a conflict", .checkpointStored)
            case .truncateReplies: ("Leaves out the last byte of a call's reply", .replySyntax)
            case .immortalSessions: ("Never ends a session", .sessionExpires)
            case .denyMissing: ("Claims to have every revision that it is offered", .difference)
            case .ignoreSince: ("Lists all changes, whatever the client has seen", .changes)
            case .noHistory: ("Gives revisions without their ancestry", .fetch)
            case .acceptMalformed: ("Skips a malformed document and stores the rest of its batch", .refusesMalformed)
            case .allowAnyRoute: ("Serves requests that FullSync does not allow", .routes)
            }
        return DefectDescription(self, help, breaks: rule.rule)
    }
}
