import SquallCore

/// Reads the members of one object in place, without allocating: the way in for messages on the hot path.
package struct JSONMembers {
    private var tokenizer: JSONTokenizer = JSONTokenizer()

    package init() {}

    /// Shows each member of the text. Returns false if that is no object after all.
    package static func read(_ text: Bytes, _ body: (_ key: JSONToken, _ value: JSONToken) -> Void) -> Bool {
        var members = JSONMembers()
        do {
            while let (key, value) = try members.next(in: text.span) { body(key, value) }
            return true
        } catch {
            return false
        }
    }

    /// The next key with its value, or nil once the whole input is checked. A nested value is one token that spans it.
    package mutating func next(in input: Span<UInt8>) throws(JSONError) -> (key: JSONToken, value: JSONToken)? {
        if tokenizer.isComplete && tokenizer.position == input.count { return nil }
        if let member = tokenizer.nextPlainMember(in: input) { return member }
        return try nextByTokens(in: input)
    }

    @inline(never)
    private mutating func nextByTokens(in input: Span<UInt8>) throws(JSONError) -> (key: JSONToken, value: JSONToken)? {
        var key: JSONToken?
        var container: JSONToken?
        while let token = try tokenizer.next(in: input, isFinal: true) {
            switch (token.kind, tokenizer.depth) {
            case (.beginObject, 1), (.end, 0):
                break
            case (.beginArray, 1), (_, 0):
                throw .unexpectedByte(offset: token.range.lowerBound)
            case (.key, 1):
                key = token
            case (.beginObject, 2), (.beginArray, 2):
                container = token
            case (_, 1):
                var value = container ?? token
                value.end = token.end
                tokenizer.skipComma(in: input)
                if let key { return (key, value) }
            default:
                break
            }
        }
        guard tokenizer.isComplete else { throw .truncated }
        return nil
    }
}
