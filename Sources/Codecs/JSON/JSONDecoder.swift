import SquallCore

/// Reads one JSON value after another from a stream of bytes.
package struct JSONDecoder: ByteDecoder {
    /// A container that is still being read.
    private struct Open {
        var isObject: Bool = false
        /// Its own key in the object round it.
        var key: Bytes = Bytes()
        var members: [JSON.Member] = []
        var elements: [JSON] = []

        @inline(__always) mutating func add(_ value: consuming JSON, under key: Bytes) {
            guard isObject else { return elements.append(value) }
            if members.isEmpty { members.reserveCapacity(4) }
            members.append(JSON.Member(key, value))
        }
    }

    private let limit: ByteCount
    private var input: Bytes = Bytes()
    private var tokenizer: JSONTokenizer = JSONTokenizer()
    /// Kept apart from those round it, so that a flat value needs no list of them.
    private var innermost: Open = Open()
    private var outer: [Open] = []
    private var key: Bytes = Bytes()

    /// `limit` bounds the text of one value.
    package init(limit: ByteCount) { self.limit = limit }

    package mutating func append(_ bytes: Bytes) { input.append(bytes) }

    package mutating func next() throws(JSONError) -> JSON? {
        let value = try read(isFinal: false)
        guard (value == nil ? input.count : tokenizer.position) <= limit.bytes else { throw .tooLarge }
        if value != nil {
            input.skip(tokenizer.position)
            tokenizer = JSONTokenizer()
        }
        return value
    }

    /// The input as one value, with nothing but white space after it.
    mutating func only() throws(JSONError) -> JSON {
        guard let value = try read(isFinal: true) else { throw .truncated }
        let input = input
        _ = try tokenizer.next(in: input.span, isFinal: true)
        return value
    }

    private mutating func read(isFinal: Bool) throws(JSONError) -> JSON? {
        let input = input
        while let token = try tokenizer.next(in: input.span, isFinal: isFinal) {
            let value: JSON
            switch token.kind {
            case .beginObject, .beginArray:
                if tokenizer.depth > 1 {
                    outer.reserveCapacity(3)
                    outer.append(innermost)
                }
                innermost = Open(isObject: token.kind == .beginObject, key: key)
                continue
            case .key:
                key = token.text(in: input)
                continue
            case .end:
                key = innermost.key
                value = innermost.isObject ? .object(innermost.members) : .array(innermost.elements)
                innermost = outer.popLast() ?? Open()
            case .string: value = .string(token.text(in: input))
            case .number: value = .number(token.text(in: input).text)
            case .true: value = .bool(true)
            case .false: value = .bool(false)
            case .null: value = .null
            }
            if tokenizer.depth == 0 { return value }
            innermost.add(value, under: key)
        }
        return nil
    }
}
