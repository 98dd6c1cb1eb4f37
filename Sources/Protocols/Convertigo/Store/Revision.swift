import SquallCodecs
import SquallCore

/// The id of one version of a document, as in `3-c0ffee`. The greater of two wins a conflict.
struct Revision: Hashable, Comparable {
    let generation: Int
    let hash: Bytes

    init(_ generation: Int, _ hash: Bytes) { (self.generation, self.hash) = (generation, hash) }

    init(parsing text: Bytes?) throws(CouchError) {
        guard let (number, hash) = text?.split(at: "-"), let generation = number.unsigned() else { throw .badRevision }
        self.init(generation, try Self.checked(hash: hash))
    }

    /// Any hash will do, but CouchDB keeps one of 32 characters as the number that it spells.
    static func checked(hash: Bytes) throws(CouchError) -> Bytes {
        guard hash.count == 32,
            hash.span.firstIndex(from: 0, where: { !($0.within("0", "9") | $0.within("a", "f")) }) < 32
        else { return hash }
        guard hash.allSatisfy({ $0.hexDigitValue != nil }) else { throw .badRevision }
        return Bytes(hash.map(\.lowercased))
    }

    var text: Bytes {
        var text = Bytes()
        write(to: &text, spelling: hash)
        return text
    }

    /// `spelling` is its hash, escaped as the output needs it.
    func write(to output: inout Bytes, spelling: Bytes) {
        output.append(atMost: ByteWriter.decimalLimit + 1 + spelling.count) {
            $0.write(decimal: generation)
            $0.write("-")
            $0.write(spelling.span)
        }
    }

    /// As a JSON string.
    func write(quotedTo output: inout Bytes) {
        output.append(UInt8(ascii: "\""))
        write(to: &output, spelling: hash.escapedForJSON ?? hash)
        output.append(UInt8(ascii: "\""))
    }

    /// The same, without keeping a whole message alive.
    var compacted: Revision { Revision(generation, hash.compacted) }
    var json: JSON { .string(text) }

    static func < (a: Revision, b: Revision) -> Bool {
        a.generation == b.generation ? a.hash < b.hash : a.generation < b.generation
    }
}

/// A revision with as many of its ancestors as are known.
struct Lineage {
    let head: Revision
    /// Their hashes, oldest first.
    private(set) var ancestors: BlockList<Bytes>

    init(_ head: Revision, after ancestors: BlockList<Bytes>) {
        self.head = head
        self.ancestors = ancestors
    }

    init(_ head: Revision) { self.init(head, after: BlockList()) }

    /// That of a new revision, whose parent's lineage is given if it has one.
    init(_ hash: Bytes, childOf parent: Lineage?) {
        self.init(Revision((parent?.generation ?? 0) + 1, hash), after: parent?.ancestors ?? BlockList())
        if let parent { ancestors.append(parent.head.hash) }
    }

    var generation: Int { head.generation }
    var parent: Revision? { ancestors.last.map { Revision(generation - 1, $0) } }
    /// Newest first.
    var revisions: [Revision] { [head] + ancestors.reversed().enumerated().map { Revision(generation - 1 - $0, $1) } }
    private var firstGeneration: Int { generation - ancestors.count }

    func contains(_ revision: Revision) -> Bool {
        guard revision.generation < generation else { return revision == head }
        return revision.generation >= firstGeneration
            && ancestors[revision.generation - firstGeneration] == revision.hash
    }

    /// Takes over what the other knows of its ancestors.
    mutating func extend(from other: Lineage) {
        guard other.firstGeneration < firstGeneration,
            other.contains(Revision(firstGeneration, ancestors.first ?? head.hash))
        else { return }
        var all = other.ancestors
        all.keepFirst(firstGeneration - other.firstGeneration)
        for hash in ancestors { all.append(hash) }
        ancestors = all
    }

    mutating func stem(to limit: Int) { ancestors.keepLast(limit - 1) }
}
