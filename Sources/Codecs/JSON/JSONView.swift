import SquallCore

/// One value in a checked JSON text, read where it lies.
///
/// The text is tokenized once, into one flat list. So a large message costs two allocations, where a ``JSON`` takes one
/// for each list and object, and a part of it can be passed on without being written again.
@usableFromInline package struct JSONView {
    @usableFromInline struct Entry {
        /// That of a list or an object spans all of it.
        @usableFromInline var token: JSONToken
        /// The entry that follows this one and all that it holds.
        @usableFromInline var next: Int32
        /// How many lists and objects deep it is.
        var depth: UInt8 = 0
        /// Whether it has no white space between its tokens and no escapes.
        var isPlain: Bool = false
    }

    @usableFromInline final class Outline {
        @usableFromInline let text: Bytes
        /// Each value before those that it holds, and each key before its value.
        @usableFromInline let entries: [Entry]

        init(_ text: Bytes, _ entries: [Entry]) {
            self.text = text
            self.entries = entries
        }
    }

    /// The elements of a list.
    @usableFromInline package struct Elements: Sequence, IteratorProtocol {
        @usableFromInline let outline: Outline
        @usableFromInline var index: Int
        @usableFromInline let end: Int

        @inlinable init(within view: JSONView) {
            outline = view.outline
            index = view.index + 1
            end = Int(view.entry.next)
        }

        @inlinable package mutating func next() -> JSONView? {
            guard index < end else { return nil }
            defer { index = Int(outline.entries[index].next) }
            return JSONView(outline, at: index)
        }
    }

    /// The members of an object.
    @usableFromInline package struct Members: Sequence, IteratorProtocol {
        @usableFromInline var parts: Elements

        @inlinable init(within view: JSONView) { parts = Elements(within: view) }

        @inlinable package mutating func next() -> (key: JSONView, value: JSONView)? {
            guard let key = parts.next(), let value = parts.next() else { return nil }
            return (key, value)
        }
    }

    @usableFromInline let outline: Outline
    @usableFromInline let index: Int

    @inlinable init(_ outline: Outline, at index: Int) {
        self.outline = outline
        self.index = index
    }

    /// Reads an input that is exactly one value.
    package init(parsing text: Bytes) throws(JSONError) {
        self.init(Outline(text, try Self.entries(of: text.span)), at: 0)
    }

    @inlinable var entry: Entry { outline.entries[index] }

    @inlinable package var kind: JSONToken.Kind { entry.token.kind }
    /// Nil unless it is a list.
    @inlinable package var elements: Elements? { kind == .beginArray ? Elements(within: self) : nil }
    /// Nil unless it is an object.
    @inlinable package var members: Members? { kind == .beginObject ? Members(within: self) : nil }
    /// Nil unless it is a string.
    @inlinable package var string: Bytes? { kind == .string ? text : nil }
    /// The content of a key or a string, or the spelling of anything else.
    @inlinable package var text: Bytes { entry.token.text(in: outline.text) }

    /// Nil unless it is a whole number.
    package var integer: Int? { kind == .number ? entry.token.integer(in: outline.text) ?? Int(text.text) : nil }

    /// How many lists and objects lie within each other, counting itself.
    package var depth: Int { Int(entry.depth) }

    /// The same value as a tree.
    package var json: JSON { (try? JSON(parsing: outline.text.slice(entry.token.range))) ?? .null }

    /// An object's last member with this key, as in JavaScript.
    @inlinable package subscript(key: StaticString) -> JSONView? { self[named: Bytes(stringLiteral: key)] }

    @usableFromInline package subscript(named name: Bytes) -> JSONView? {
        guard kind == .beginObject else { return nil }
        let (text, entries) = (outline.text, outline.entries)
        var (position, found) = (index + 1, 0)
        while position < entries[index].next {
            let key = entries[position].token
            if key.hasEscapes ? key.text(in: text) == name : text.span.extracting(key.content).equals(name.span) {
                found = position + 1
            }
            position = Int(entries[position + 1].next)
        }
        return found == 0 ? nil : JSONView(outline, at: found)
    }

    /// Writes a key or a value just as ``JSON/write(to:)`` would.
    package func write(to output: inout Bytes) {
        guard entry.isPlain else { return json.write(to: &output) }
        let text = outline.text
        output.append(text.span.extracting(entry.token.range))
    }

    private static func entries(of text: Span<UInt8>) throws(JSONError) -> [Entry] {
        var entries: [Entry] = []
        entries.reserveCapacity(min(text.count / 6 + 4, 1 << 14))
        var tokenizer = JSONTokenizer()
        // Until a list or an object ends, its `next` is the entry of the one round it.
        var open = -1
        var (lastEnd, lastIrregularity) = (0, -1)
        while let token = try tokenizer.next(in: text, isFinal: true) {
            let gap = token.range.lowerBound - lastEnd
            if gap > 1 || gap == 1 && text[lastEnd] <= 0x20 { lastIrregularity = lastEnd }
            if token.hasEscapes { lastIrregularity = token.range.lowerBound }
            lastEnd = token.range.upperBound
            switch token.kind {
            case .beginObject, .beginArray:
                entries.append(Entry(token: token, next: Int32(open), depth: 1))
                open = entries.count - 1
            case .end:
                var entry = entries[open]
                let outer = Int(entry.next)
                entry.token.end = token.end
                entry.next = Int32(entries.count)
                entry.isPlain = lastIrregularity < entry.token.start
                entries[open] = entry
                if outer >= 0 { entries[outer].depth = max(entries[outer].depth, entry.depth + 1) }
                open = outer
            case .key, .string, .number, .true, .false, .null:
                entries.append(Entry(token: token, next: Int32(entries.count + 1), isPlain: !token.hasEscapes))
            }
        }
        guard tokenizer.isComplete else { throw .truncated }
        return entries
    }
}
