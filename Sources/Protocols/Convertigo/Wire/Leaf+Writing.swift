import SquallCodecs
import SquallCore

/// Writing a revision as CouchDB does. The body is copied as it is, and never parsed.
extension Leaf {
    struct Layout {
        var hasHistory: Bool = false
        /// Nil for stubs only. Otherwise the revisions that the reader has, whose attachments stay stubs.
        var attachmentsSince: [Revision]?
        var further: [JSON.Member] = []
    }

    /// With attachments in base64.
    func encoded(as id: Bytes, _ layout: Layout = Layout()) -> Bytes {
        var output = Bytes(capacity: body.count + 192)
        write(as: id, layout, to: &output)
        return output
    }

    func write(as id: Bytes, _ layout: Layout, to output: inout Bytes) {
        write(as: id, layout, to: &output) { ["data": .string(Crypto.base64($0.data))] }
    }

    /// With attachments in parts of their own, if any is to be sent.
    func part(as id: Bytes, _ layout: Layout) -> Multipart.Part {
        var text = Bytes(capacity: body.count + 192)
        write(as: id, layout, to: &text) { ["length": JSON($0.data.count), "follows": .bool(true)] }
        let json = Multipart.Part(.json, text)
        let files = attachments.filter { sends($0, layout) }.map { file in
            let disposition: Bytes = "attachment; filename=\"\(file.name.percentEncoded)\""
            let headers = HTTPHeaders([
                "Content-Disposition": disposition, "Content-Type": file.contentType,
                "Content-Length": Bytes(decimal: file.data.count),
            ])
            return Multipart.Part(headers, file.data)
        }
        return files.isEmpty ? json : Multipart([json] + files).encoded(as: "related")
    }

    func json(as id: Bytes, _ layout: Layout = Layout()) -> JSON {
        (try? JSON(parsing: encoded(as: id, layout))) ?? .null
    }

    /// CouchDB gives the `revpos` 0 to an attachment that was replicated to it without one.
    private func sends(_ file: Attachment, _ layout: Layout) -> Bool {
        guard let known = layout.attachmentsSince else { return false }
        return file.revpos < 1 || !known.contains { $0.generation >= file.revpos && lineage.contains($0) }
    }

    private func write(as id: Bytes, _ layout: Layout, to output: inout Bytes, content: (Attachment) -> JSON) {
        output.append(#"{"_id":"#)
        output.append(jsonString: id.span)
        output.append(#","_rev":"#)
        revision.write(quotedTo: &output)
        if body.count > 2 {
            output.append(UInt8(ascii: ","))
            output.append(body.span.extracting(1..<body.count - 1))
        }
        if isDeleted { output.append(#","_deleted":true"#) }
        if layout.hasHistory {
            output.append(#","_revisions":{"start":"#)
            output.append(decimal: lineage.generation)
            output.append(#","ids":["#)
            output.append(jsonString: lineage.head.hash.span)
            for hash in lineage.ancestors.reversed() {
                output.append(UInt8(ascii: ","))
                output.append(jsonString: hash.span)
            }
            output.append("]}")
        }
        let files = attachments.map { file in
            let facts: JSON = [
                "content_type": .string(file.contentType), "revpos": JSON(file.revpos), "digest": .string(file.digest),
            ]
            let rest = sends(file, layout) ? content(file) : ["length": JSON(file.data.count), "stub": .bool(true)]
            return JSON.Member(file.name, facts.merged(under: rest))
        }
        for member in files.isEmpty ? layout.further : layout.further + [JSON.Member("_attachments", .object(files))] {
            output.append(",\"\(member.key)\":\(member.value.encoded())" as Bytes)
        }
        output.append(UInt8(ascii: "}"))
    }
}

extension [Bytes] {
    /// These JSON texts as one array.
    var jsonArray: Bytes {
        Bytes(capacity: reduce(2) { $0 + $1.count + 1 }) { writer in
            writer.write("[")
            for (index, text) in enumerated() {
                if index > 0 { writer.write(",") }
                writer.write(text.span)
            }
            writer.write("]")
        }
    }
}

extension Bytes {
    /// As a JSON string.
    var quoted: Bytes {
        var output = Bytes(capacity: count + 2)
        output.append(jsonString: span)
        return output
    }
}
