import SquallCore
import SquallWeb

extension Envelope {
    /// What it tells of a channel's members, each known by its session's id.
    var presenceUpdate: PresenceUpdate? {
        guard type == .joined || type == .left, let session = Identity(member: source)?.session else { return nil }
        return type == .joined ? .joined(session, channel: target) : .left(session, channel: target)
    }
}
