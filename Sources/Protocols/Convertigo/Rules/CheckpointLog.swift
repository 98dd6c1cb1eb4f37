import SquallCodecs
import SquallCore

/// Follows the revision of each checkpoint, to tell when a server has no reason to refuse a write to it.
///
/// The wire does not show in which order a server took requests that overlap, nor what it held before a capture began.
/// So a revision is known only from an exchange that no write to the same checkpoint overlapped.
struct CheckpointLog {
    private struct Address: Hashable {
        let server: NodeID
        let path: Bytes
    }

    private struct Checkpoint {
        /// Null if there is no such checkpoint, and nil if that is unknown.
        var revision: JSON?
        var writesBegun: Int = 0
        var writesOpen: Int = 0
    }

    private struct Exchange {
        let address: Address
        let isWrite: Bool
        /// How many writes had begun, with this one. Nil if another was still open.
        let writesBegun: Int?
        let namesKnownRevision: Bool
    }

    private var checkpoints: [Address: Checkpoint] = [:]
    /// By the tracker's slots.
    private var exchanges: [Int: Exchange] = [:]

    mutating func asked(_ request: HTTPRequest, of server: NodeID, on slot: Int) {
        ended(slot)
        let address = Address(server: server, path: request.path.percentDecoded().compacted)
        var checkpoint = checkpoints[address] ?? Checkpoint()
        let isWrite = request.method != "GET" && request.method != "HEAD"
        let isAlone = checkpoint.writesOpen == 0
        let namesKnownRevision = request.method == "PUT" && checkpoint.revision == Self.revision(namedBy: request)
        if isWrite {
            checkpoint.revision = nil
            checkpoint.writesBegun += 1
            checkpoint.writesOpen += 1
        }
        checkpoints[address] = checkpoint
        exchanges[slot] = Exchange(
            address: address, isWrite: isWrite, writesBegun: isAlone ? checkpoint.writesBegun : nil,
            namesKnownRevision: namesKnownRevision)
    }

    /// Returns true if the response takes or refuses a write that the server had to take.
    mutating func answered(_ response: HTTPResponse, to request: HTTPRequest, on slot: Int) -> Bool {
        guard let exchange = close(slot), exchange.address.path == request.path.percentDecoded(),
            exchange.writesBegun == checkpoints[exchange.address]?.writesBegun
        else { return false }
        if request.method == "GET", response.status == 404 {
            checkpoints[exchange.address]?.revision = .null
        } else if request.method != "DELETE", response.isSuccess, let body = response.jsonBody {
            checkpoints[exchange.address]?.revision = (body["rev"] ?? body["_rev"]).map { .string($0.text.compacted) }
        }
        return exchange.namesKnownRevision && (response.isSuccess || response.status == 409)
    }

    /// A batch of documents may hold checkpoints too.
    mutating func forgetRevisions(ifAmong batch: HTTPRequest) {
        guard batch.plainBody?.split(at: "_local" as Bytes) != nil else { return }
        for address in checkpoints.keys {
            checkpoints[address]?.revision = nil
            checkpoints[address]?.writesBegun += 1
        }
    }

    mutating func ended(_ slot: Int) { _ = close(slot) }

    private mutating func close(_ slot: Int) -> Exchange? {
        guard let exchange = exchanges.removeValue(forKey: slot) else { return nil }
        if exchange.isWrite { checkpoints[exchange.address]?.writesOpen -= 1 }
        return exchange
    }

    private static func revision(namedBy request: HTTPRequest) -> JSON {
        let inBody = request.jsonBody?["_rev"]
        return inBody ?? (request.queryValue("rev") ?? request.headers["if-match"]).map(JSON.string) ?? .null
    }
}
