import SquallCore

/// The first elements of one array, read in place without allocating. A nested value is one token that spans it.
package struct JSONElements {
    private static var nullAndComma: UInt64 { 0x2c_6c6c_756e }

    private var tokens: InlineArray<20, JSONToken> = InlineArray(repeating: JSONToken(.null, from: 0, to: 0))
    /// Of all elements, which may be more than are kept.
    package private(set) var count: Int = 0

    /// Checks the whole input. `usualObject` is valid JSON that is likely to be an element, and is taken in one step.
    package init(parsing input: Span<UInt8>, usualObject: StaticString = "{}") throws(JSONError) {
        guard !readPlain(input, usualObject: usualObject) else { return }
        count = 0
        try Self.forEach(in: input) { append($0) }
    }

    /// The index must be below 20.
    package subscript(index: Int) -> JSONToken { tokens[index] }

    @inline(__always) private mutating func append(_ token: JSONToken) {
        if count < tokens.count { tokens[count] = token }
        count &+= 1
    }

    /// Most arrays have no spaces, escapes or fractions. For any other input this gives up.
    @inline(__always) private mutating func readPlain(_ input: Span<UInt8>, usualObject: StaticString) -> Bool {
        let last = input.count &- 1
        guard last > 1, input[0] == "[", input[last] == "]" else { return false }
        var start = 1
        while start < last {
            // Half of all elements may be null, so those have a loop of their own.
            while start <= input.count &- 8, input.word(at: start) & 0xff_ffff_ffff == Self.nullAndComma {
                append(JSONToken(.null, from: start, to: start &+ 4))
                start &+= 5
            }
            @inline(__always) func spells(_ word: StaticString) -> Bool {
                input.extracting(start..<last).starts(with: word)
            }
            var (kind, end) = (JSONToken.Kind.number, start &+ 1)
            switch input[start] {
            case "n" where spells("null"): (kind, end) = (.null, start &+ 4)
            case "\"":
                (kind, end) = (.string, input.endOfPlainJSONText(from: end) &+ 1)
                guard end <= last, input[end &- 1] == "\"" else { return false }
            case "0": break
            case let digit where digit.isDigit: while input[end].isDigit { end &+= 1 }
            case "t" where spells("true"): (kind, end) = (.true, start &+ 4)
            case "f" where spells("false"): (kind, end) = (.false, start &+ 5)
            case "{" where spells(usualObject): (kind, end) = (.beginObject, start &+ usualObject.utf8CodeUnitCount)
            default: return false
            }
            append(JSONToken(kind, from: start, to: end))
            guard input[end] == "," else { return end == last }
            start = end &+ 1
        }
        return false
    }

    /// For an array of any length.
    @inline(never) package static func forEach(in input: Span<UInt8>, _ body: (JSONToken) -> Void) throws(JSONError) {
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
