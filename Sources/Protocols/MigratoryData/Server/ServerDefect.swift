import SquallCore

enum ServerDefect: String, Defect {
    case ackBeforeReplication = "ack_before_replication"
    case twoCopies = "two_copies"
    case noFencing = "no_fencing"
    case noElection = "no_election"
    case reuseEpoch = "reuse_epoch"
    case noHandover = "no_handover"
    case noRefill = "no_refill"
    case hideLoss = "hide_loss"
    case repeatResends = "repeat_resends"
    case skipUpdates = "skip_updates"
    case falseSync = "false_sync"
    case alwaysResync = "always_resync"
    case noSnapshot = "no_snapshot"
    case shortHistory = "short_history"
    case ignoreUnsubscribe = "ignore_unsubscribe"
    case acceptAnyMessage = "accept_any_message"
    case allowAll = "allow_all"
    case ignoreExpiry = "ignore_expiry"
    case noKeepAlive = "no_keep_alive"

    var description: DefectDescription {
        let (help, rule): (String, MigratoryDataRule) =
            switch self {
            case .ackBeforeReplication:
                ("Acknowledges and delivers a message that only the coordinator holds", .majority)
            case .twoCopies: ("Counts two copies as enough, even among five seeds", .majority)
            case .noFencing:
                ("When cut off, keeps its clients and goes on as a cluster of those that it reaches", .acknowledged)
            case .noElection: ("Takes over a group that has no coordinator, with no election", .elected)
            case .reuseEpoch: ("Takes over a group in its old coordinator's epoch", .oneCoordinator)
            case .noHandover: ("Starts an epoch without the old one's tail", .handOver)
            case .noRefill: ("Rejoins after a restart with an empty cache", .handOver)
            case .hideLoss: ("Goes on as if nothing were lost when a majority has restarted", .handOver)
            case .repeatResends: ("Treats a publication that is sent again as a new one", .publishedOnce)
            case .skipUpdates: ("Does not send every fifth update of a subject", .order)
            case .falseSync: ("Says that a client is in sync when the cache no longer has what it missed", .honestSync)
            case .alwaysResync: ("Recovers nothing from its cache", .recovers)
            case .noSnapshot: ("Sends no snapshot", .snapshot)
            case .shortHistory: ("Sends one historical message too few", .history)
            case .ignoreUnsubscribe: ("Goes on sending after an unsubscribe", .onlySubscribed)
            case .acceptAnyMessage: ("Checks neither a message's subject nor its size", .validPublish)
            case .allowAll: ("Lets any token do everything", .entitled)
            case .ignoreExpiry: ("Keeps a client whose token has expired", .expiry)
            case .noKeepAlive: ("Sends an idle client nothing", .keepAlive)
            }
        return DefectDescription(self, help, breaks: rule.rule)
    }
}
