import SquallCore

/// What FullSync can be asked to do, by a path and a method, and the parameters that each request may have.
enum Service {
    case welcome, describe, create, commit
    case changes, list, differences, fetchBatch, writeBatch
    case fetch, post, write, delete
    case fetchAttachment, writeAttachment, deleteAttachment
    case fetchCheckpoint, writeCheckpoint, deleteCheckpoint

    /// Nil for what is not served. ``Route/Kind/methods`` are served for any database, and the others for an open one.
    init?(_ kind: Route.Kind, _ method: Bytes) {
        switch (kind, method == "HEAD" ? "GET" : method) {
        case (.changes, "GET"), (.changes, "POST"): self = .changes
        case (.checkpoint, "GET"): self = .fetchCheckpoint
        case (.checkpoint, "PUT"): self = .writeCheckpoint
        case (.checkpoint, "DELETE"): self = .deleteCheckpoint
        case (.bulkGet, "GET"), (.bulkGet, "POST"): self = .fetchBatch
        case (.bulkDocs, "POST"): self = .writeBatch
        case (.revsDiff, "POST"): self = .differences
        case (.allDocs, "GET"), (.allDocs, "POST"): self = .list
        case (.commit, "POST"): self = .commit
        case (.document, "GET"): self = .fetch
        case (.document, "PUT"): self = .write
        case (.document, "DELETE"): self = .delete
        case (.attachment, "GET"): self = .fetchAttachment
        case (.attachment, "PUT"): self = .writeAttachment
        case (.attachment, "DELETE"): self = .deleteAttachment
        case (.database, "GET"): self = .describe
        case (.database, "PUT"): self = .create
        case (.database, "POST"): self = .post
        case (.root, "GET"): self = .welcome
        default: return nil
        }
    }

    /// Some hold without any work. One copy is every quorum (`r`, `w`) and is never stale (`stale`, `stable`, `update`),
    /// every row has its `seq` (`seq_interval`), and no attachment is stored encoded (`att_encoding_info`). Rows are always `sorted`.
    /// Couchbase Lite's `active_only` and `accept_encoding` only offer a server ways to send less, which CouchDB ignores too.
    var queryNames: [Bytes] {
        switch self {
        case .changes:
            [
                "feed", "style", "since", "limit", "heartbeat", "timeout", "descending", "filter", "doc_ids", "view",
                "include_docs", "conflicts", "attachments", "att_encoding_info", "seq_interval", "active_only",
            ]
        case .list:
            [
                "key", "keys", "startkey", "start_key", "endkey", "end_key", "startkey_docid", "endkey_docid",
                "inclusive_end", "descending", "skip", "limit", "include_docs", "conflicts", "attachments",
                "att_encoding_info", "update_seq", "stale", "stable", "update", "sorted",
            ]
        case .fetch:
            [
                "rev", "open_revs", "revs", "latest", "attachments", "atts_since", "att_encoding_info", "conflicts",
                "deleted_conflicts", "revs_info", "meta", "local_seq", "r",
            ]
        case .fetchBatch: ["revs", "latest", "attachments", "att_encoding_info", "r"]
        case .write: ["rev", "new_edits", "batch", "w"]
        case .post: ["batch", "w"]
        case .writeBatch: ["w"]
        case .fetchAttachment: ["rev", "r"]
        case .delete: ["rev", "batch", "w"]
        case .writeAttachment, .deleteAttachment, .writeCheckpoint, .deleteCheckpoint: ["rev", "w"]
        case .welcome, .describe, .create, .commit, .differences, .fetchCheckpoint: []
        }
    }

    /// Nil where the body holds no parameters.
    var bodyNames: [Bytes]? {
        switch self {
        case .changes: ["doc_ids", "selector", "active_only", "accept_encoding"]
        case .list: queryNames
        case .fetchBatch: ["docs"] + queryNames
        case .writeBatch: ["docs", "new_edits"]
        default: nil
        }
    }

    var needsBody: Bool { self == .fetchBatch || self == .writeBatch }
}
