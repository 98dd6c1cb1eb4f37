import SquallCore

/// Remembers the listings that the checker has read, since devices that pull one database are sent the same ones.
struct ListingMemo {
    struct Reading {
        let body: Bytes
        let listing: ChangesReply
        /// The first document that it lists twice.
        let repeated: Bytes?
    }

    private static var sizeLimit: ByteCount { .mebibytes(4) }

    /// By the fingerprints of their bodies.
    private var readings: NumberMap<Reading> = NumberMap()
    private var size: Int = 0

    /// Nil if it is malformed.
    mutating func read(_ body: Bytes) -> Reading? {
        let key = Fingerprint(body.span).key
        if let known = readings[key], known.body == body { return known }
        let body = body.compacted
        guard let listing = try? ChangesReply(parsing: body) else { return nil }
        var ids = Numbering()
        let repeated = listing.rows.indices.first { ids.number(listing.rows[$0].id) < $0 }
        let reading = Reading(body: body, listing: listing, repeated: repeated.map { listing.rows[$0].id })
        if size > Self.sizeLimit.bytes { self = ListingMemo() }
        readings.set(reading, for: key)
        size += body.count + 512
        return reading
    }
}
