import SquallCodecs
import SquallCore

/// Where a replication goes on from. It counts only while both sides have it, since either may have been reset.
struct Checkpoint {
    let id: Bytes
    /// In the source's own terms.
    private(set) var sequence: JSON = JSON(0)
    /// What the server is known to have.
    private var agreed: JSON?
    private var proposed: JSON?
    private var revision: JSON?

    /// One made as one user has passed over documents that only another may see.
    init(_ direction: Direction, of localName: Bytes, device: Bytes, user: Bytes?) {
        let parts = JSON.array([
            JSON(direction.rawValue), .string(localName), .string(device), user.map(JSON.string) ?? .null,
        ])
        id = "_local/\(Crypto.md5(parts.encoded()).hex)"
    }

    /// `remote` is the server's copy, if it has one.
    mutating func resume(from remote: JSON?, _ database: Database) {
        revision = remote?["_rev"]
        agreed = database.locals[id]?.elements?.first { $0["session_id"] == remote?["session_id"] }
        sequence = agreed?["last_seq"] ?? JSON(0)
    }

    /// Returns the body for the server. The device keeps the last one too, in case that does not arrive.
    mutating func propose(_ sequence: JSON, in database: inout Database, _ random: inout RandomStream) -> JSON {
        let session = JSON.string(Bytes(random.bytes(16)).hex)
        let entry = JSON(members: ["session_id": session, "last_seq": sequence])
        proposed = entry
        database.locals[id] = .array(agreed.map { [entry, $0] } ?? [entry])
        return JSON(members: ["_rev": revision, "session_id": session, "last_seq": sequence])
    }

    mutating func confirm(revision: JSON?) { (self.revision, agreed) = (revision, proposed) }
}
