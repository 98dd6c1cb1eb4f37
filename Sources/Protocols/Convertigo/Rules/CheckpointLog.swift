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

    private final class Checkpoint {
        /// Null if there is no such checkpoint, and nil if that is unknown.
        var revision: JSON?
        var writesBegun: Int = 0
        var writesOpen: Int = 0
    }

    private struct Exchange {
        let path: Bytes
        let checkpoint: Checkpoint
        let isWrite: Bool
        /// How many writes had begun, with this one. Nil if another was still open.
        let writesBegun: Int?
        let namesKnownRevision: Bool
    }

    private var checkpoints: [Address: Checkpoint] = [:]
    /// By the tracker's slots.
    private var exchanges: NumberMap<Exchange> = NumberMap()

    mutating func asked(_ request: HTTPRequest, of server: NodeID, on slot: Int) {
        ended(slot)
        let address = Address(server: server, path: request.path.percentDecoded().compacted)
        let known = checkpoints[address]
        let checkpoint = known ?? Checkpoint()
        if known == nil { checkpoints[address] = checkpoint }
        let isWrite = request.method != "GET" && request.method != "HEAD"
        let isAlone = checkpoint.writesOpen == 0
        let namesKnownRevision = request.method == "PUT" && checkpoint.revision == Self.revision(namedBy: request)
        if isWrite {
            checkpoint.revision = nil
            checkpoint.writesBegun += 1
            checkpoint.writesOpen += 1
        }
        let exchange = Exchange(
            path: address.path, checkpoint: checkpoint, isWrite: isWrite,
            writesBegun: isAlone ? checkpoint.writesBegun : nil,
            namesKnownRevision: namesKnownRevision)
        exchanges.set(exchange, for: slot)
    }

    /// Returns true if the response takes or refuses a write that the server had to take.
    mutating func answered(_ response: HTTPResponse, to request: HTTPRequest, on slot: Int) -> Bool {
        guard let exchange = close(slot), exchange.path == request.path.percentDecoded(),
            exchange.writesBegun == exchange.checkpoint.writesBegun
        else { return false }
        if request.method == "GET", response.status == 404 {
            exchange.checkpoint.revision = .null
        } else if request.method != "DELETE", response.isSuccess, let body = response.viewOfBody {
            exchange.checkpoint.revision = (body["rev"] ?? body["_rev"]).map {
                .string($0.string?.compacted ?? $0.json.encoded())
            }
        }
        return exchange.namesKnownRevision && (response.isSuccess || response.status == 409)
    }

    /// A batch of documents may hold checkpoints too.
    mutating func forgetRevisions(ifAmong batch: HTTPRequest) {
        guard batch.plainBody?.split(at: "_local" as Bytes) != nil else { return }
        for checkpoint in checkpoints.values {
            checkpoint.revision = nil
            checkpoint.writesBegun += 1
        }
    }

    mutating func ended(_ slot: Int) { _ = close(slot) }

    private mutating func close(_ slot: Int) -> Exchange? {
        guard let exchange = exchanges.remove(slot) else { return nil }
        if exchange.isWrite { exchange.checkpoint.writesOpen -= 1 }
        return exchange
    }

    private static func revision(namedBy request: HTTPRequest) -> JSON {
        let inBody = request.viewOfBody?["_rev"]?.json
        return inBody ?? (request.queryValue("rev") ?? request.headers["if-match"]).map(JSON.string) ?? .null
    }
}

extension HTTPMessage {
    fileprivate var viewOfBody: JSONView? { plainBody.flatMap { try? JSONView(parsing: $0) } }
}
