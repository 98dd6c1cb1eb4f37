import SquallCodecs
import SquallCore
import SquallWeb

extension Envelope {
    /// What it tells of a channel's members, each known by its user id.
    var presenceUpdate: PresenceUpdate? {
        switch type {
        case .subscriptionSucceeded: json["presence"]?["hash"]?.members.map { .roster($0.map(\.key), channel: channel) }
        case .memberAdded: Member(parsing: data).map { .joined($0.id, channel: channel) }
        case .memberRemoved: Member(parsing: data).map { .left($0.id, channel: channel) }
        default: nil
        }
    }
}
