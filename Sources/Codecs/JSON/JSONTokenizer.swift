import SquallCore

/// Why bytes are not JSON.
public enum JSONError: Error, Equatable {
    /// One that cannot stand there.
    case unexpectedByte(offset: Int)
    /// It has a bad escape, a control character or invalid UTF-8.
    case invalidString(offset: Int)
    /// They end in the middle of a value.
    case truncated
    /// Lists and objects are nested beyond any use.
    case tooDeep
    /// The value is over its reader's limit.
    case tooLarge
}

@usableFromInline package struct JSONToken {
    @usableFromInline package enum Kind {
        case beginObject, beginArray, end, key, string, number, `true`, `false`, null
    }

    // As narrow as the offsets of `Bytes`, so that a message's few tokens stay in registers.
    @usableFromInline var start: UInt32
    @usableFromInline var end: UInt32
    // These come last, which keeps the offsets aligned in an optional.
    @usableFromInline package var kind: Kind
    @usableFromInline package var hasEscapes: Bool

    @inlinable init(_ kind: Kind, from start: Int, to end: Int, hasEscapes: Bool = false) {
        self.kind = kind
        self.hasEscapes = hasEscapes
        self.start = UInt32(truncatingIfNeeded: start)
        self.end = UInt32(truncatingIfNeeded: end)
    }

    /// Where it stands in the input. A key or string includes its quotes.
    @inlinable package var range: Range<Int> { Range(uncheckedBounds: (Int(start), Int(end))) }
}

/// The grammar of RFC 8259, strictly, one token at a time. Every reader of JSON here is built on it.
///
/// It is given the same input again, longer each time, and resumes where it stopped.
struct JSONTokenizer {
    private enum Expecting {
        case value, valueOrEnd, key, keyOrEnd, colon, commaOrEnd, nothing
    }

    static var depthLimit: Int { UInt128.bitWidth }

    private(set) var position: Int = 0
    private(set) var depth: Int = 0
    /// A bit for each open container, innermost lowest, set for an object. Its width is the limit on nesting.
    private var objects: UInt128 = 0
    /// How far the token that starts at `position` has been read.
    private var scanned: Int = 0
    private var sawEscape: Bool = false
    private var expecting: Expecting = .value

    /// Whether one whole value has been read.
    var isComplete: Bool { expecting == .nothing }

    /// Returns nil at the end of the input. Only when that `isFinal` can a number be known to end there.
    @inline(__always)
    mutating func next(in input: Span<UInt8>, isFinal: Bool) throws(JSONError) -> JSONToken? {
        while position < input.count {
            let wantsValue = expecting == .value || expecting == .valueOrEnd
            switch input[position] {
            case "\"" where wantsValue || expecting == .key || expecting == .keyOrEnd:
                guard let end = try endOfString(in: input) else { return nil }
                return wantsValue ? token(.string, upTo: end, then: afterValue) : token(.key, upTo: end, then: .colon)
            case ":" where expecting == .colon:
                expecting = .value
            case "," where expecting == .commaOrEnd:
                expecting = isInObject ? .key : .value
            case "{" where wantsValue:
                try open(isObject: true)
                return token(.beginObject, upTo: position + 1, then: .keyOrEnd)
            case "[" where wantsValue:
                try open(isObject: false)
                return token(.beginArray, upTo: position + 1, then: .valueOrEnd)
            case "}" where expecting == .keyOrEnd || expecting == .commaOrEnd && isInObject,
                "]" where expecting == .valueOrEnd || expecting == .commaOrEnd && !isInObject:
                return close()
            case " ", "\n", "\r", "\t":
                break
            default:
                guard wantsValue else { throw .unexpectedByte(offset: position) }
                return try literal(in: input, isFinal: isFinal)
            }
            position += 1
        }
        return nil
    }

    /// In the outermost object, takes `"key":"value"` or `"key":123` and what follows it in one step, if they stand next
    /// with no spaces or escapes. Most members are like that. Any other is left to ``next(in:isFinal:)``.
    @inline(__always) mutating func nextPlainMember(in input: Span<UInt8>) -> (key: JSONToken, value: JSONToken)? {
        let isFirst = position == 0
        let start = isFirst ? 1 : position
        guard isFirst ? !input.isEmpty && input[0] == "{" : expecting == .key, start < input.count, input[start] == "\""
        else { return nil }
        let keyEnd = input.endOfPlainJSONText(from: start &+ 1)
        guard keyEnd < input.count &- 3, input.extracting(keyEnd..<keyEnd &+ 2).equals("\":") else { return nil }
        let isString = input[keyEnd &+ 2] == "\""
        // The value's last byte.
        var end = keyEnd &+ 2
        if isString {
            end = input.endOfPlainJSONText(from: end &+ 1)
            guard end < input.count &- 1, input[end] == "\"" else { return nil }
        } else {
            guard input[end].isDigit, input[end] != "0" else { return nil }
            while end < input.count &- 2, input[end &+ 1].isDigit { end &+= 1 }
            guard input[end &+ 1] == "," || input[end &+ 1] == "}" else { return nil }
        }
        if isFirst { (objects, depth) = (1, 1) }
        switch input[end &+ 1] {
        case ",": (position, expecting) = (end &+ 2, .key)
        case "}": (position, expecting, depth) = (end &+ 2, .nothing, 0)
        default: (position, expecting) = (end &+ 1, .commaOrEnd)
        }
        return (
            JSONToken(.key, from: start, to: keyEnd &+ 1),
            JSONToken(isString ? .string : .number, from: keyEnd &+ 2, to: end &+ 1)
        )
    }

    /// After a member, so that the next may be a plain one.
    @inline(__always) mutating func skipComma(in input: Span<UInt8>) {
        if position < input.count, input[position] == "," { (position, expecting) = (position + 1, .key) }
    }

    private var isInObject: Bool { objects & 1 == 1 }
    private var afterValue: Expecting { depth == 0 ? .nothing : .commaOrEnd }

    @inline(__always) private mutating func token(_ kind: JSONToken.Kind, upTo end: Int, then next: Expecting)
        -> JSONToken
    {
        defer { (position, sawEscape, expecting) = (end, false, next) }
        return JSONToken(kind, from: position, to: end, hasEscapes: sawEscape)
    }

    @inline(__always) private mutating func open(isObject: Bool) throws(JSONError) {
        guard depth < Self.depthLimit else { throw .tooDeep }
        objects = objects << 1 | (isObject ? 1 : 0)
        depth += 1
    }

    @inline(__always) private mutating func close() -> JSONToken {
        objects >>= 1
        depth -= 1
        return token(.end, upTo: position + 1, then: afterValue)
    }

    @inline(__always) private mutating func endOfString(in input: Span<UInt8>) throws(JSONError) -> Int? {
        var index = max(scanned, position + 1)
        defer { scanned = index }
        while true {
            index = input.endOfPlainJSONText(from: index)
            guard index < input.count else { return nil }
            if input[index] == "\"" { return index + 1 }
            if input[index] == "\\" {
                guard let length = try Self.lengthOfEscape(in: input, at: index) else { return nil }
                sawEscape = true
                index += length
            } else {
                switch UTF8Sequence(in: input, at: index) {
                case .valid(let length): index += length
                case .incomplete: return nil
                case .invalid: throw .invalidString(offset: index)
                }
            }
        }
    }

    private static func lengthOfEscape(in input: Span<UInt8>, at start: Int) throws(JSONError) -> Int? {
        guard start + 1 < input.count else { return nil }
        if input[start + 1] == "\"" || input[start + 1].isOne(of: "\\/bfnrt") { return 2 }
        guard input[start + 1] == "u" else { throw .invalidString(offset: start) }
        for index in start + 2..<min(start + 6, input.count) where input[index].hexDigitValue == nil {
            throw .invalidString(offset: start)
        }
        return start + 6 <= input.count ? 6 : nil
    }

    @inline(__always) private mutating func literal(in input: Span<UInt8>, isFinal: Bool) throws(JSONError)
        -> JSONToken?
    {
        let end = input.firstIndex(from: max(scanned, position)) {
            !($0.within("a", "z") | $0.within("A", "Z") | $0.within("0", "9") | $0.within("-", ".")
                | $0.within("+", "+"))
        }
        scanned = end
        guard end < input.count || isFinal else { return nil }

        let word = input.extracting(position..<end)
        let kind: JSONToken.Kind
        if word.equals("true") {
            kind = .true
        } else if word.equals("false") {
            kind = .false
        } else if word.equals("null") {
            kind = .null
        } else if word.isJSONNumber {
            kind = .number
        } else {
            throw .unexpectedByte(offset: position)
        }
        return token(kind, upTo: end, then: afterValue)
    }
}
