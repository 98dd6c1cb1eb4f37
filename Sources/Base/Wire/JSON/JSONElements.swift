import SquallCore

/// Reads the elements of one array in place, without allocating.
package struct JSONElements {
    private var tokenizer: JSONTokenizer = JSONTokenizer()

    package init() {}

    /// The next element, or nil once the whole input has been checked. A nested value comes as one token that spans it.
    package mutating func next(in input: Span<UInt8>) throws(JSONError) -> JSONToken? {
        if tokenizer.depth == 1, let null = tokenizer.nextPlainNull(in: input) { return null }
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
                var element = container ?? token
                element.end = token.end
                return element
            default:
                break
            }
        }
        guard tokenizer.isComplete else { throw .truncated }
        return nil
    }
}
