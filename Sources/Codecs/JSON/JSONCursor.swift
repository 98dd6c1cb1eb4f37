import SquallCore

/// Reads a nested value in one pass and in place: the way in for long lists, whose tree would be built only to be walked.
package struct JSONCursor {
    private var tokenizer: JSONTokenizer = JSONTokenizer()

    package init() {}

    /// The next key or value of the innermost container that has begun, or nil at that container's end.
    package mutating func next(in input: Span<UInt8>) throws(JSONError) -> JSONToken? {
        guard let token = try tokenizer.next(in: input, isFinal: true) else { throw .truncated }
        return token.kind == .end ? nil : token
    }

    /// The next key of an object, with the token that its value begins with.
    package mutating func nextMember(in input: Span<UInt8>) throws(JSONError) -> (key: JSONToken, value: JSONToken)? {
        guard let key = try next(in: input), let value = try next(in: input) else { return nil }
        return (key, value)
    }

    /// Passes over the rest of the value that this token has just begun, and returns one token that spans it.
    @discardableResult package mutating func finish(_ token: JSONToken, in input: Span<UInt8>) throws(JSONError)
        -> JSONToken
    {
        guard token.kind == .beginObject || token.kind == .beginArray else { return token }
        let depth = tokenizer.depth
        while tokenizer.depth >= depth { _ = try next(in: input) }
        return JSONToken(token.kind, from: token.range.lowerBound, to: tokenizer.position)
    }

    /// Checks that nothing but white space follows the outermost value.
    package mutating func end(_ input: Span<UInt8>) throws(JSONError) {
        _ = try tokenizer.next(in: input, isFinal: true)
    }
}
