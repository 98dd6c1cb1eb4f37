import SquallCodecs
import SquallCore

/// Where the events that servers deliver came from, as far as their content tells.
struct Origins {
    /// What is true of every publish with one content.
    struct Origin {
        /// The socket that is not to get it.
        var excluded: Bytes?
        var isFromSocket: Bool
        /// Whether a server may deliver it at all.
        var isAllowed: Bool
    }

    /// Content beyond this is not judged. Forgetting any would let a later publish pass for the only one.
    private static var limit: Int { 1 << 16 }

    private var origins: NumberMap<Origin> = NumberMap()

    subscript(channel: Bytes, name: Bytes, data: Bytes) -> Origin? { origins[Self.content(channel, name, data)] }

    mutating func add(_ origin: Origin, channel: Bytes, name: Bytes, data: Bytes) {
        let content = Self.content(channel, name, data)
        guard let known = origins[content] else {
            if origins.count < Self.limit { origins.set(origin, for: content) }
            return
        }
        let merged = Origin(
            excluded: known.excluded == origin.excluded ? origin.excluded : nil,
            isFromSocket: known.isFromSocket && origin.isFromSocket, isAllowed: known.isAllowed || origin.isAllowed)
        origins.set(merged, for: content)
    }

    /// A server may spell a client event's JSON anew.
    private static func content(_ channel: Bytes, _ name: Bytes, _ data: Bytes) -> Int {
        let data = name.span.starts(with: "client-") ? (try? JSON(parsing: data))?.encoded() ?? data : data
        var content = Fingerprint(channel.span)
        content.add(name.span)
        content.add(data.span)
        return content.key
    }
}
