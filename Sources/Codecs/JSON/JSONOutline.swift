import SquallCore

/// Where each value of a checked JSON text lies, as one flat list. ``JSONView`` reads it.
@usableFromInline final class JSONOutline {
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

    /// That of ``JSONTokenizer``.
    private static var depthLimit: Int { JSONTokenizer.depthLimit }

    @usableFromInline let text: Bytes
    /// Each value before those that it holds, and each key before its value.
    @usableFromInline let entries: [Entry]

    init(of text: Bytes) throws(JSONError) {
        self.text = text
        entries = try Self.entries(of: text.span)
    }

    /// Whether the key at this index starts with the byte.
    @inlinable func key(at index: Int, startsWith mark: UInt8) -> Bool {
        let token = entries[index].token
        guard !token.hasEscapes else { return token.unescaped(in: text).first == mark }
        return !token.content.isEmpty && text[token.content.lowerBound] == mark
    }

    /// The index of the value of the object's last member with this key.
    @inlinable func value(named name: Span<UInt8>, within object: Int) -> Int? {
        var (key, found) = (object &+ 1, 0)
        while key < entries[object].next {
            if entries[key].token.withText(in: text, { $0.equals(name) }) { found = key &+ 1 }
            key = Int(entries[key &+ 1].next)
        }
        return found == 0 ? nil : found
    }

    /// It has the whole text, so it follows the punctuation itself, which is quicker than a tokenizer that can resume.
    private static func entries(of text: Span<UInt8>) throws(JSONError) -> [Entry] {
        var entries: [Entry] = []
        entries.reserveCapacity(min(text.count / 6 + 4, 1 << 14))
        // Until a list or an object ends, its `next` is the index of the one round it.
        var (open, depth, isInObject) = (-1, 0, false)
        var (position, lastIrregularity, wantsKey) = (0, -1, false)

        /// Passes over white space. A zero stands for the end of the text, since no token starts with one.
        func peek() -> UInt8 {
            while position < text.count {
                let byte = text[position]
                guard byte <= 0x20, byte == " " || byte == "\n" || byte == "\r" || byte == "\t" else { return byte }
                lastIrregularity = position
                position &+= 1
            }
            return 0
        }

        while true {
            let first = peek()
            guard !wantsKey || first == "\"" else { throw failure(at: position, in: text) }
            if first == "{" || first == "[" {
                guard depth < depthLimit else { throw .tooDeep }
                isInObject = first == "{"
                let token = JSONToken(isInObject ? .beginObject : .beginArray, from: position, to: position)
                entries.append(Entry(token: token, next: Int32(truncatingIfNeeded: open), depth: 1))
                (open, depth, position) = (entries.count &- 1, depth &+ 1, position &+ 1)
                wantsKey = isInObject
                guard peek() == UInt8(ascii: isInObject ? "}" : "]") else { continue }
            } else {
                var token = try scalar(at: position, startingWith: first, in: text)
                if wantsKey { token.kind = .key }
                if token.hasEscapes { lastIrregularity = position }
                let next = Int32(truncatingIfNeeded: entries.count &+ 1)
                entries.append(Entry(token: token, next: next, isPlain: !token.hasEscapes))
                position = Int(token.end)
                if wantsKey {
                    guard peek() == ":" else { throw failure(at: position, in: text) }
                    (position, wantsKey) = (position &+ 1, false)
                    continue
                }
            }
            while case let byte = peek(), open < 0 || byte != "," {
                if open < 0, position == text.count { return entries }
                guard open >= 0, byte == UInt8(ascii: isInObject ? "}" : "]") else {
                    throw failure(at: position, in: text)
                }
                (position, depth) = (position &+ 1, depth &- 1)
                var entry = entries[open]
                let outer = Int(entry.next)
                entry.token.end = UInt32(truncatingIfNeeded: position)
                entry.next = Int32(truncatingIfNeeded: entries.count)
                entry.isPlain = lastIrregularity < Int(entry.token.start)
                entries[open] = entry
                open = outer
                guard outer >= 0 else { continue }
                entries[outer].depth = max(entries[outer].depth, entry.depth &+ 1)
                isInObject = entries[outer].token.kind == .beginObject
            }
            (position, wantsKey) = (position &+ 1, isInObject)
        }
    }

    /// Any but a plain string or a whole number is left to the tokenizer.
    private static func scalar(at start: Int, startingWith first: UInt8, in text: Span<UInt8>) throws(JSONError)
        -> JSONToken
    {
        var end = start &+ 1
        if first == "\"" {
            end = text.endOfPlainJSONText(from: end)
            if end < text.count, text[end] == "\"" { return JSONToken(.string, from: start, to: end &+ 1) }
        } else if first.isDigit, first != "0" {
            while end < text.count, text[end].isDigit { end &+= 1 }
            if end < text.count, text[end] == "," || text[end] == "}" {
                return JSONToken(.number, from: start, to: end)
            }
        }
        return try unusualScalar(at: start, in: text)
    }

    @inline(never) private static func unusualScalar(at start: Int, in text: Span<UInt8>) throws(JSONError) -> JSONToken
    {
        var tokenizer = JSONTokenizer()
        guard let token = try? tokenizer.next(in: text.extracting(droppingFirst: start), isFinal: true) else {
            throw failure(at: start, in: text)
        }
        return JSONToken(token.kind, from: start, to: start + Int(token.end), hasEscapes: token.hasEscapes)
    }

    private static func failure(at position: Int, in text: Span<UInt8>) -> JSONError {
        position < text.count ? .unexpectedByte(offset: position) : .truncated
    }
}
