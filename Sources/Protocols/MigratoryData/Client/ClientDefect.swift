import SquallCore

enum ClientDefect: String, Defect {
    case keepDuplicates = "keep_duplicates"
    case forgetPosition = "forget_position"
    case resyncAsSync = "resync_as_sync"
    case noResubscribe = "no_resubscribe"
    case noBackoff = "no_backoff"
    case noFailureDetection = "no_failure_detection"
    case silentFailure = "silent_failure"

    var description: DefectDescription {
        let (help, rule): (String, MigratoryDataRule) =
            switch self {
            case .keepDuplicates: ("Passes on messages that it has had before", .noDuplicate)
            case .forgetPosition: ("Subscribes again as a newcomer, and says nothing of what it missed", .noSilentGap)
            case .resyncAsSync: ("Reports DATA_SYNC where the server said DATA_RESYNC", .noSilentGap)
            case .noResubscribe: ("Does not subscribe again after a reconnect", .resumes)
            case .noBackoff: ("Waits before every retry as before the first", .backoff)
            case .noFailureDetection: ("Stays on a silent connection for ever", .detectsSilence)
            case .silentFailure: ("Gives up on a publish without a status", .reportsPublish)
            }
        return DefectDescription(self, help, breaks: rule.rule)
    }
}
