import SquallCodecs
import SquallCore

/// How a node came by what it says it has stored.
enum Origin: String, CaseIterable {
    case edit, replication
    /// It was there when the database was opened.
    case disk
}

/// The content of a `stored` event: a document's leaves after a write.
///
/// It is spelt as the leaves, the winner first and each deleted one with `!`, and for an edit `;CHILD PARENT`.
struct Stored {
    static let event: EventType = EventType(
        "stored",
        "A document's leaves changed, or were found on disk. origin is edit, replication or "
            + "disk. leaves has the winner first, and ! after a deletion. Only a server gives readers",
        fields: [
            EventField("database", .first), EventField("id", .second),
            EventField("origin", .third, .choice(Origin.allCases.map(\.rawValue))),
            EventField("rev", .data) { Stored($0).leaves.first?.revision.text },
            EventField("deleted", .data) { Bytes(String(Stored($0).leaves.first?.isDeleted ?? false)) },
            EventField("conflicts", .data, .number) {
                Bytes(decimal: Stored($0).leaves.dropFirst().count { !$0.isDeleted })
            },
            EventField("leaves", .data) { $0.split(at: ";")?.before ?? $0 }, EventField("readers", .fourth),
        ])
    static let opened: EventType = EventType(
        "opened", "A database was made, reset or found on disk. number counts the databases that the node has made",
        fields: [
            EventField("database", .first), EventField("number", .second, .number),
            EventField("documents", .data, .number),
        ])
    static let destroyed: EventType = EventType(
        "destroyed", "A local database was removed", fields: [EventField("database", .first)])

    let leaves: [Leaf.Standing]
    var edit: (child: Revision, parent: Revision)?

    init(_ text: Bytes) {
        func words(_ text: Bytes) -> [Leaf.Standing] {
            text.parts(separatedBy: " ").compactMap { word in
                let name = word.split(at: "!")?.before ?? word
                guard let (number, hash) = name.split(at: "-"), let generation = number.unsigned() else { return nil }
                return Leaf.Standing(
                    revision: Revision(generation, hash.percentDecoded()), isDeleted: name.count < word.count)
            }
        }
        let parts = text.split(at: ";")
        leaves = words(parts?.before ?? text)
        if let pair = parts.map({ words($0.after) }), pair.count == 2 { edit = (pair[0].revision, pair[1].revision) }
    }

    static func emit(
        _ write: Database.Write, in database: Bytes, readers: Readers = .everyone, _ context: inout Context
    ) {
        var text = Bytes(capacity: 56)
        func append(_ revision: Revision) { revision.write(to: &text, spelling: revision.hash.percentEncoded) }
        let leaves = write.document.tree.leaves
        for index in leaves.indices {
            if index > 0 { text.append(" ") }
            append(leaves[index].revision)
            if leaves[index].isDeleted { text.append("!") }
        }
        if let parent = write.parent {
            text.append(";")
            append(write.revision)
            text.append(" ")
            append(parent)
        }
        context.emit(
            Event(
                event.kind, context.symbol(database), context.symbol(write.document.id),
                context.symbol(text: write.origin.rawValue), context.symbol(readers.text), data: text))
    }
}

extension Database {
    /// Says that it is open, and then what is in it. `number` counts the databases that the node made before it.
    func announce(
        as name: Bytes, number: Int, readers: (Document) -> Readers = { _ in .everyone }, _ context: inout Context
    ) {
        context.emit(
            Event(
                Stored.opened.kind, context.symbol(name), context.symbol(Bytes(decimal: number)),
                data: Bytes(decimal: documents.count)))
        for document in documents {
            let found = Write(
                document: document, revision: document.tree.leaves[0].revision, parent: nil, origin: .disk)
            Stored.emit(found, in: name, readers: readers(document), &context)
        }
    }
}
