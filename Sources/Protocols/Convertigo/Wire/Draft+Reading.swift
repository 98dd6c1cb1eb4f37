import SquallCodecs
import SquallCore

/// Reading a document as CouchDB does, with its errors.
extension Draft {
    /// Leaves room for what a reply wraps round a document, within the limit of the JSON reader.
    static var depthLimit: Int { 100 }

    /// `parts` hold the attachments that are marked as following.
    init(_ document: JSONView, followedBy parts: ArraySlice<Multipart.Part> = []) throws(CouchError) {
        let mark = UInt8(ascii: "_")
        guard let special = document.members(markedBy: mark) else {
            throw .badRequest("Document must be a JSON object")
        }
        guard document.depth <= Self.depthLimit else { throw .tooDeep }
        var (id, revision, lineage): (Bytes?, Revision?, Lineage?)
        var (isDeleted, enclosures, parts) = (false, [DraftAttachment](), parts)
        for (key, value) in special {
            let name = key.text
            switch value.kind {
            case _ where name.span.equals("_id"): id = try Self.checked(id: value.string)
            case _ where name.span.equals("_rev"):
                revision = try Revision(parsing: value.string)
            case .beginObject where name.span.equals("_revisions"):
                lineage = try Self.lineage(value)
            case .true where name.span.equals("_deleted"), .false where name.span.equals("_deleted"):
                isDeleted = value.kind == .true
            case .beginObject where name.span.equals("_attachments"):
                let entries = value.json.members ?? []
                for entry in entries { enclosures.append(try Self.enclosure(entry.key, entry.value, &parts)) }
                guard Set(entries.map(\.key)).count == entries.count else { throw .badRequest("Duplicate attachments") }
            default:
                let isOutput = ["_conflicts", "_deleted_conflicts", "_local_seq", "_revs_info"].contains(name)
                guard isOutput else { throw .invalid("Bad special document member: \(name)") }
            }
        }
        self.init(
            id: id, lineage: lineage ?? revision.map { Lineage($0.compacted) }, isDeleted: isDeleted,
            body: document.encoded(withoutMembersMarkedBy: mark), enclosures: enclosures)
    }

    /// One that an application or a scenario has made.
    init(_ json: JSON) throws(CouchError) {
        guard json.members == nil || json.fits(depth: Self.depthLimit) else { throw .tooDeep }
        try self.init(JSONView(checking: json.encoded()))
    }

    /// A message or a part that is JSON, or `multipart/related` with the JSON first.
    init(_ whole: Multipart.Part) throws(CouchError) {
        guard whole.headers.mediaType == "multipart/related" else {
            try self.init(JSONView(checking: whole.body))
            return
        }
        let parts = try whole.parts()
        try self.init(JSONView(checking: parts.first?.body ?? Bytes()), followedBy: parts.dropFirst())
    }

    /// Nil stands for a value that is no string.
    static func checked(id: Bytes?) throws(CouchError) -> Bytes {
        guard let id else { throw .illegalID("Document id must be a string") }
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

    private static func lineage(_ history: JSONView) throws(CouchError) -> Lineage {
        guard let number = history["start"], number.kind == .number, let start = number.text.unsigned() else {
            throw .invalid("_revisions.start isn't an integer.")
        }
        guard var ids = history["ids"]?.elements else { throw .invalid("_revisions.ids isn't a array.") }
        guard let head = ids.next(), case let ancestors = ids.count(where: { _ in true }), ancestors <= start else {
            throw .invalid("_revisions.ids does not fit its start.")
        }
        func hash(_ id: JSONView) throws(CouchError) -> Bytes {
            guard let hash = id.string else { throw .invalid("RevId isn't a string") }
            return try Revision.checked(hash: hash).compacted
        }
        let revision = Revision(start, try hash(head))
        return Lineage(revision, after: ancestors == 0 ? BlockList() : BlockList(try ids.map(hash).reversed()))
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
