import SquallCodecs
import SquallCore
import SquallWeb

extension Envelope {
    /// What it tells of a channel's members, each known by its user id.
    var presenceUpdate: PresenceUpdate? {
        switch type {
        case .subscriptionSucceeded: MemberList(parsing: data).userIDs.map { .roster($0, channel: channel) }
        case .memberAdded: member.map { .joined($0.id, channel: channel) }
        case .memberRemoved: member.map { .left($0.id, channel: channel) }
        default: nil
        }
    }
}
