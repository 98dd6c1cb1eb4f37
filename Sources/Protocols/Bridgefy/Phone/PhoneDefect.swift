import SquallCore

enum PhoneDefect: String, Defect {
    case ignoreHopLimit = "ignore_hop_limit"
    case ignoreTTL = "ignore_ttl"
    case ignoreSharingTime = "ignore_sharing_time"
    case ignorePropagation = "ignore_propagation"
    case ignoreTrackList = "ignore_track_list"
    case forwardRepeats = "forward_repeats"
    case keepFirstCopy = "keep_first_copy"
    case stalledQueue = "stalled_queue"
    case shortMemory = "short_memory"
    case acceptOwn = "accept_own"
    case readOthers = "read_others"
    case earlySuccess = "early_success"
    case plainText = "plain_text"

    var description: DefectDescription {
        let (help, rule): (String, BridgefyRule) =
            switch self {
            case .ignoreHopLimit: ("Forwards without counting the hop", .hops)
            case .ignoreTTL: ("Forwards a message whose time to live is over", .ttl)
            case .ignoreSharingTime: ("Holds a message until its time to live is over", .sharingTime)
            case .ignorePropagation: ("Sends a message to any number of peers", .propagation)
            case .ignoreTrackList: ("Sends a message back to those who forwarded it", .trackList)
            case .forwardRepeats: ("Forwards a message again whenever another copy comes", .forwardsOnce)
            case .keepFirstCopy: ("Drops a copy with more hops left as a duplicate", .bestCopy)
            case .stalledQueue: ("Leaves a message waiting until something else is sent", .prompt)
            case .shortMemory: ("Remembers only the latest eight ids", .deliveredOnce)
            case .acceptOwn: ("Delivers its own broadcast when that comes back", .addressee)
            case .readOthers: ("Gives its application the mesh messages that it carries", .addressee)
            case .earlySuccess: ("Reports a p2p message as sent before its receiver has it", .p2pDelivered)
            case .plainText: ("Does not seal messages on a secure connection", .sealed)
            }
        return DefectDescription(self, help, breaks: rule.rule)
    }
}
