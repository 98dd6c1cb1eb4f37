import SquallCore

/// The protocol's own rules. The numbers below 32 are those of HTTP and WebSocket.
enum ConvertigoRule: Int, RuleSet {
    case agree = 32
    case writeKept, winner
    case mayRead, needsLogin, checkpointStored, replySyntax
    case sessionExpires, difference, changes, fetch, refusesMalformed, routes
    case checkpointBehind, stubs, cacheFresh, callEnds, requestForm, oneSession, logBatch, retries

    var rule: Rule {
        func rule(_ id: String, _ party: String, _ demand: String, _ source: Rule.Source, _ level: Rule.Level = .must)
            -> Rule
        {
            Rule("convertigo." + id, party, level, demand, source: source)
        }
        func server(_ id: String, _ demand: String, _ source: Rule.Source = .observed) -> Rule {
            rule(id, "server", demand, source)
        }
        func client(_ id: String, _ demand: String, _ source: Rule.Source, _ level: Rule.Level = .must) -> Rule {
            rule("client." + id, "client", demand, source, level)
        }
        return switch self {
        case .agree:
            rule("sync.agree", "client", "call a replication caught up only once the target has every leaf", .guide)
        case .writeKept:
            rule("replica.write-kept", "replica", "keep each revision that it took, or a descendant", .guide)
        case .winner:
            rule(
                "replica.winner", "replica", "choose the winner from the leaves alone, whatever their order", .observed)
        case .mayRead: server("access.read", "give a user only the documents that are theirs to read", .specification)
        case .needsLogin: server("access.login", "replicate without a user only as far as the database allows", .guide)
        case .checkpointStored:
            server("checkpoint.stored", "let a checkpoint be replaced under the revision that it gave")
        case .replySyntax:
            server("reply.syntax", "answer a call with the JSON or XML that it asked for", .specification)
        case .sessionExpires: server("session.expires", "end a session that is not used for its time", .specification)
        case .difference: server("sync.revs-diff", "name just the revisions that it lacks")
        case .changes:
            server("sync.changes", "list each document that changed after a sequence once, with all its leaves")
        case .fetch: server("sync.fetch", "give a revision with its ancestry and its attachments")
        case .refusesMalformed: server("sync.malformed", "refuse a malformed write, and store none of it")
        case .routes: server("sync.routes", "forbid what replication does not need", .specification)
        case .checkpointBehind:
            client("checkpoint", "save a checkpoint only once all changes up to it are stored", .observed)
        case .stubs: client("stubs", "push a stub only for an attachment that the server has", .observed)
        case .cacheFresh: client("cache-fresh", "serve no cache entry that has expired", .guide)
        case .callEnds: client("call-ends", "end each call once, within its timeout", .guide)
        case .requestForm:
            client("request", "POST a call as a form with a requestable and its device's id", .observed, .should)
        case .oneSession: client("one-session", "send one request at a time until it has an answer", .observed, .should)
        case .logBatch: client("log-batch", "send logs in well-formed batches of at most 100 lines", .observed)
        case .retries: client("retries", "try a replication again after a failure that may pass", .guide)
        }
    }
}
