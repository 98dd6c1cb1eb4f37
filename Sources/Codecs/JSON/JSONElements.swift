import SquallCore

/// Reads the elements of one array in place, without allocating.
package enum JSONElements {
    /// Checks the whole input. A nested value is one token that spans it.
    package static func forEach(in input: Span<UInt8>, _ body: (JSONToken) -> Void) throws(JSONError) {
        var tokenizer = JSONTokenizer()
        var container: JSONToken?
        while let token = try tokenizer.next(in: input, isFinal: true) {
            switch (token.kind, tokenizer.depth) {
            case (.beginArray, 1), (.end, 0):
                break
            case (.beginObject, 1), (_, 0):
                throw .unexpectedByte(offset: token.range.lowerBound)
            case (.beginObject, 2), (.beginArray, 2):
                container = token
            case (_, 1):
                var element = container.take() ?? token
                element.end = token.end
                body(element)
            default:
                break
            }
        }
        guard tokenizer.isComplete else { throw .truncated }
    }
}
