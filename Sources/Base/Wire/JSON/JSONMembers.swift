import SquallCore

/// Reads the members of one object in place, without allocating: the way in for messages on the hot path.
package enum JSONMembers {
    /// Checks the whole input, and gives each key with its value. A nested value comes as one token that spans it.
    package static func forEach(in input: Bytes, _ body: (_ key: JSONToken, _ value: JSONToken) -> Void)
        throws(JSONError)
    {
        let span = input.span
        var tokenizer = JSONTokenizer()
        var key: JSONToken?
        var container: JSONToken?
        while true {
            while tokenizer.depth == 1, let (key, value) = tokenizer.nextPlainMember(in: span) { body(key, value) }
            guard let token = try tokenizer.next(in: span, isFinal: true) else { break }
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
                var value = container.take() ?? token
                value.end = token.end
                if let key { body(key, value) }
            default:
                break
            }
        }
        guard tokenizer.isComplete else { throw .truncated }
    }
}
