import SquallCodecs
import SquallCore

/// Reading a document as CouchDB does, with its errors.
extension Draft {
    /// Leaves room for what a reply wraps round a document, within the limit of the JSON reader.
    static var depthLimit: Int { 100 }

    /// `parts` hold the attachments that are marked as following.
    init(_ json: JSON, followedBy parts: ArraySlice<Multipart.Part> = []) throws(CouchError) {
        guard let given = json.members else { throw .badRequest("Document must be a JSON object") }
        guard json.fits(depth: Self.depthLimit) else { throw .tooDeep }
        self.init()
        var parts = parts
        for member in given {
            guard member.key.first == UInt8(ascii: "_") else {
                members.append(member)
                continue
            }
            let key = member.key.span
            switch member.value {
            case let value where key.equals("_id"): id = try Self.checked(id: value)
            case let value where key.equals("_rev"):
                let revision = try Revision(parsing: value.string)
                if json["_revisions"] == nil { lineage = Lineage(revision.generation, [revision.hash.compacted]) }
            case .object where key.equals("_revisions"): lineage = try Self.lineage(member.value)
            case .bool(let flag) where key.equals("_deleted"): isDeleted = flag
            case .object(let entries) where key.equals("_attachments"):
                for entry in entries { enclosures.append(try Self.enclosure(entry.key, entry.value, &parts)) }
                guard Set(entries.map(\.key)).count == entries.count else { throw .badRequest("Duplicate attachments") }
            default:
                let isOutput = ["_conflicts", "_deleted_conflicts", "_local_seq", "_revs_info"].contains(member.key)
                guard isOutput else { throw .invalid("Bad special document member: \(member.key)") }
            }
        }
    }

    /// A message or a part that is JSON, or `multipart/related` with the JSON first.
    init(_ whole: Multipart.Part) throws(CouchError) {
        guard whole.headers.mediaType == "multipart/related" else {
            try self.init(JSON(checking: whole.body))
            return
        }
        let parts = try whole.parts()
        try self.init(JSON(checking: parts.first?.body ?? Bytes()), followedBy: parts.dropFirst())
    }

    static func checked(id: JSON) throws(CouchError) -> Bytes {
        guard let id = id.string else { throw .illegalID("Document id must be a string") }
        guard !id.isEmpty else { throw .illegalID("Document id must not be empty") }
        // An id stands in a URL, and a request's head is bounded.
        guard id.count <= 2048 else { throw .illegalID("Document id is too long") }
        guard id[0] == "_" else { return id }
        guard id.isDesignID else { throw .illegalID("Only reserved document ids may start with underscore.") }
        guard id != "_design/" else { throw .illegalID("Illegal document id `_design/`") }
        return id
    }

    static func checked(attachment name: Bytes) throws(CouchError) -> Bytes {
        guard name.first != UInt8(ascii: "_") else {
            throw .badRequest("Attachment name '\(name)' starts with prohibited character '_'")
        }
        return name
    }

    private static func lineage(_ json: JSON) throws(CouchError) -> Lineage {
        guard let start = json["start"]?.text.unsigned(), json["start"]?.string == nil else {
            throw .invalid("_revisions.start isn't an integer.")
        }
        guard let ids = json["ids"]?.elements else { throw .invalid("_revisions.ids isn't a array.") }
        guard (1...start + 1).contains(ids.count) else { throw .invalid("_revisions.ids does not fit its start.") }
        return Lineage(
            start,
            try ids.map { id throws(CouchError) in
                guard let hash = id.string else { throw .invalid("RevId isn't a string") }
                return try Revision.checked(hash: hash).compacted
            })
    }

    private static func enclosure(_ name: Bytes, _ entry: JSON, _ parts: inout ArraySlice<Multipart.Part>)
        throws(CouchError) -> DraftAttachment
    {
        let (name, revpos) = (try checked(attachment: name), entry["revpos"]?.integer)
        guard entry["stub"] != .bool(true) else { return .stub(name: name, revpos: revpos) }
        let (invalid, isGzip) = (
            CouchError.badRequest("Invalid attachment data for \(name)"), entry["encoding"] == "gzip"
        )
        var data: Bytes
        if entry["follows"] == .bool(true) {
            guard let length = entry[isGzip ? "encoded_length" : "length"]?.integer else { throw invalid }
            data = parts.popFirst()?.body ?? Bytes()
            guard data.count == length else {
                throw .badRequest("attachment \(data.count < length ? "shorter" : "longer") than expected")
            }
            if let digest = entry["digest"]?.string, digest.span.starts(with: "md5-"),
                digest != Attachment.digest(of: data)
            {
                throw .corrupt
            }
        } else {
            guard let decoded = entry["data"]?.string.flatMap(Crypto.bytes(fromBase64:)) else { throw invalid }
            data = decoded
        }
        if isGzip {
            guard let plain = try? Zlib.inflated(data, from: .gzip, limit: Attachment.limit) else { throw invalid }
            data = plain
        }
        let type = entry["content_type"]?.string ?? "application/octet-stream"
        return .whole(name: name, contentType: type, revpos: revpos, data: data.compacted)
    }
}

extension Multipart.Part {
    init(_ message: some HTTPMessage) { self.init(message.headers, message.body) }

    func parts() throws(CouchError) -> [Multipart.Part] {
        do {
            return try Multipart(parsing: body, headers: headers).parts
        } catch {
            throw .badRequest("Invalid multipart body: \(error.rawValue)")
        }
    }
}

extension Bytes {
    var isDesignID: Bool { span.starts(with: "_design/") }
    var isLocalID: Bool { span.starts(with: "_local/") }
}

extension JSON {
    func fits(depth: Int) -> Bool {
        switch self {
        case .array(let elements): depth > 0 && elements.allSatisfy { $0.fits(depth: depth - 1) }
        case .object(let members): depth > 0 && members.allSatisfy { $0.value.fits(depth: depth - 1) }
        case .null, .bool, .number, .string: true
        }
    }
}
