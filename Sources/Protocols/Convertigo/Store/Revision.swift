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
        guard hash.count == 32, !hash.allSatisfy({ $0.isDigit || (0x61...0x66).contains($0) }) else { return hash }
        guard hash.allSatisfy({ $0.hexDigitValue != nil }) else { throw .badRevision }
        return Bytes(hash.map(\.lowercased))
    }

    var text: Bytes {
        Bytes(capacity: ByteWriter.decimalLimit + 1 + hash.count) {
            $0.write(decimal: generation)
            $0.write("-")
            $0.write(hash.span)
        }
    }

    var json: JSON { .string(text) }

    static func < (a: Revision, b: Revision) -> Bool {
        a.generation == b.generation ? a.hash.precedes(b.hash) : a.generation < b.generation
    }
}

/// A revision with as many of its ancestors as are known.
struct Lineage: Equatable {
    let generation: Int
    /// Newest first, and never empty.
    private(set) var hashes: [Bytes]

    init(_ generation: Int, _ hashes: [Bytes]) { (self.generation, self.hashes) = (generation, hashes) }

    init(_ revision: Revision) { self.init(revision.generation, [revision.hash]) }

    var head: Revision { Revision(generation, hashes[0]) }
    var parent: Revision? { hashes.count > 1 ? Revision(generation - 1, hashes[1]) : nil }
    /// Newest first.
    var revisions: [Revision] { hashes.enumerated().map { Revision(generation - $0, $1) } }
    private var root: Revision { Revision(generation - hashes.count + 1, hashes[hashes.count - 1]) }

    func contains(_ revision: Revision) -> Bool {
        let index = generation - revision.generation
        return hashes.indices.contains(index) && hashes[index] == revision.hash
    }

    /// Takes over what the other knows of its ancestors.
    mutating func extend(from other: Lineage) {
        guard other.root.generation < root.generation, other.contains(root) else { return }
        hashes += other.hashes[(other.generation - root.generation + 1)...]
    }

    mutating func stem(to limit: Int) { if hashes.count > limit { hashes.removeLast(hashes.count - limit) } }
}

extension Bytes {
    /// In the order of bytes.
    func precedes(_ other: Bytes) -> Bool {
        let (mine, theirs) = (span, other.span)
        for index in 0..<Swift.min(count, other.count) where mine[index] != theirs[index] {
            return mine[index] < theirs[index]
        }
        return count < other.count
    }
}
