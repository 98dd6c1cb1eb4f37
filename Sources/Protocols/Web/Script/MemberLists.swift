import SquallCore

/// What one message tells a socket of who is present in a channel.
package enum PresenceUpdate {
    case roster([Bytes], channel: Bytes)
    case joined(Bytes, channel: Bytes)
    case left(Bytes, channel: Bytes)
}

/// Who is present in each channel, as a client would show it from what one socket has been told.
///
/// Joins and leaves that cross may be told in many orders, and all the legal ones end in the same list.
struct MemberLists {
    private var lists: [Bytes: Set<Bytes>] = [:]

    mutating func apply(_ update: PresenceUpdate) {
        switch update {
        case .roster(let members, let channel): lists[channel] = Set(members)
        case .joined(let member, let channel): lists[channel, default: []].insert(member)
        case .left(let member, let channel): lists[channel]?.remove(member)
        }
    }

    /// Sorted.
    subscript(channel: Bytes) -> [Bytes] { lists[channel]?.sorted() ?? [] }
}
