import SquallCore

/// One value in a checked JSON text, read where it lies.
///
/// The text is read once, into one flat list. So a large message costs two allocations, where a ``JSON`` takes one
/// for each list and object, and a part of it can be passed on without being written again.
@usableFromInline package struct JSONView {
    /// The elements of a list.
    @usableFromInline package struct Elements: Sequence, IteratorProtocol {
        @usableFromInline let outline: JSONOutline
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

    /// The members of an object, or only those whose keys start with a mark.
    @usableFromInline package struct Members: Sequence, IteratorProtocol {
        @usableFromInline var rest: Elements
        @usableFromInline let mark: UInt8?

        @inlinable init(within view: JSONView, mark: UInt8?) {
            rest = Elements(within: view)
            self.mark = mark
        }

        @inlinable package mutating func next() -> (key: JSONView, value: JSONView)? {
            while case let key = rest.index, key < rest.end {
                rest.index = Int(rest.outline.entries[key &+ 1].next)
                if let mark, !rest.outline.key(at: key, startsWith: mark) { continue }
                return (JSONView(rest.outline, at: key), JSONView(rest.outline, at: key &+ 1))
            }
            return nil
        }
    }

    @usableFromInline let outline: JSONOutline
    @usableFromInline let index: Int

    @inlinable init(_ outline: JSONOutline, at index: Int) {
        self.outline = outline
        self.index = index
    }

    /// Reads an input that is exactly one value.
    package init(parsing text: Bytes) throws(JSONError) {
        self.init(try JSONOutline(of: text), at: 0)
    }

    @inlinable var entry: JSONOutline.Entry { outline.entries[index] }

    @inlinable package var kind: JSONToken.Kind { entry.token.kind }
    /// Nil unless it is a list.
    @inlinable package var elements: Elements? { kind == .beginArray ? Elements(within: self) : nil }
    /// Nil unless it is an object.
    @inlinable package var members: Members? { kind == .beginObject ? Members(within: self, mark: nil) : nil }
    /// Nil unless it is a string.
    @inlinable package var string: Bytes? { kind == .string ? text : nil }
    /// The content of a key or a string, or the spelling of anything else.
    @inlinable package var text: Bytes { entry.token.text(in: outline.text) }

    /// Nil unless it is a whole number.
    package var integer: Int? { entry.token.anyInteger(in: outline.text) }

    /// How many lists and objects lie within each other, counting itself.
    package var depth: Int { Int(entry.depth) }

    /// The same value as a tree.
    package var json: JSON { (try? JSON(parsing: outline.text.slice(entry.token.range))) ?? .null }

    /// An object's last member with this key, as in JavaScript.
    @inlinable package subscript(key: StaticString) -> JSONView? { self[named: Bytes(stringLiteral: key)] }

    @inlinable package subscript(named name: Bytes) -> JSONView? {
        guard kind == .beginObject, let value = outline.value(named: name.span, within: index) else { return nil }
        return JSONView(outline, at: value)
    }

    /// Whether this is its ``text``.
    @inlinable package func spells(_ literal: StaticString) -> Bool { entry.token.equals(literal, in: outline.text) }

    /// Those of an object's members whose keys start with the byte. Nil unless it is an object.
    @inlinable package func members(markedBy mark: UInt8) -> Members? {
        kind == .beginObject ? Members(within: self, mark: mark) : nil
    }

    /// What ``JSON`` would write for an object without those members.
    package func encoded(withoutMembersMarkedBy mark: UInt8) -> Bytes {
        precondition(kind == .beginObject)
        // The others mostly stand together, and can then be copied as they are.
        var (run, isOneRun) = (0..<0, true)
        var key = index + 1
        while key < entry.next {
            if !outline.key(at: key, startsWith: mark) {
                let start = Int(outline.entries[key].token.start)
                if !run.isEmpty, start != run.upperBound + 1 { isOneRun = false }
                run = (run.isEmpty ? start : run.lowerBound)..<Int(outline.entries[key + 1].token.end)
            }
            key = Int(outline.entries[key + 1].next)
        }
        guard entry.isPlain, isOneRun else {
            return JSON.object((json.members ?? []).filter { $0.key.first != mark }).encoded().compacted
        }
        let text = outline.text
        return Bytes(capacity: run.count + 2) {
            $0.write("{")
            $0.write(text.span.extracting(run))
            $0.write("}")
        }
    }

    /// Writes it just as ``JSON/write(to:)`` would.
    package func write(to output: inout Bytes) {
        guard entry.isPlain else { return json.write(to: &output) }
        let text = outline.text
        output.append(text.span.extracting(entry.token.range))
    }
}
