import SquallCore

enum ClientDefect: String, Defect {
    case earlyCheckpoint = "early_checkpoint"
    case sharedCheckpoint = "shared_checkpoint"
    case hideFailure = "hide_failure"
    case loseRevpos = "lose_revpos"
    case serveExpired = "serve_expired"
    case noDeviceID = "no_uuid"
    case eagerRequests = "eager_requests"
    case unboundedLogs = "unbounded_logs"
    case ignoreTimeout = "ignore_timeout"
    case noRetry = "no_retry"

    var description: DefectDescription {
        let (help, rule): (String, ConvertigoRule) =
            switch self {
            case .earlyCheckpoint: ("Saves a checkpoint before it transfers the changes up to it", .checkpointBehind)
            case .sharedCheckpoint: ("Keeps one checkpoint for all users", .agree)
            case .hideFailure: ("Reports a replication that failed as done", .agree)
            case .loseRevpos: ("Gives a pulled attachment the generation that it came with", .stubs)
            case .serveExpired: ("Falls back on a cache entry however old it is", .cacheFresh)
            case .noDeviceID: ("Leaves the device's id out of its calls", .requestForm)
            case .eagerRequests: ("Sends several requests before it has a session", .oneSession)
            case .unboundedLogs: ("Sends all waiting log lines in one batch", .logBatch)
            case .ignoreTimeout: ("Waits for a reply for ever", .callEnds)
            case .noRetry: ("Gives up a replication at its first failure", .retries)
            }
        return DefectDescription(self, help, breaks: rule.rule)
    }
}
