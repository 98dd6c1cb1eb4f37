import SquallCore

/// Reads text that is spelt just as its usual writer spells it: known punctuation and keys, with strings in between.
///
/// It accepts nothing but valid JSON, provided that the literals add up to that. Its callers leave all that it
/// turns down to ``JSONMembers``, which takes three times as long.
@usableFromInline package struct JSONStencil {
    @usableFromInline var position: Int = 0

    @inlinable package init() {}

    /// `lead` ends with the string's opening quote. The string is ASCII, and may escape only quotes and backslashes.
    @inlinable @inline(always)
    package mutating func string(after lead: StaticString, in input: Span<UInt8>) -> JSONToken? {
        guard input.extracting(droppingFirst: position).starts(with: lead) else { return nil }
        let start = position &+ lead.utf8CodeUnitCount
        var (end, hasEscapes) = (input.endOfPlainJSONText(from: start), false)
        while end < input.count &- 1, input[end] == 0x5c, input[end &+ 1] == 0x22 || input[end &+ 1] == 0x5c {
            (end, hasEscapes) = (input.endOfPlainJSONText(from: end &+ 2), true)
        }
        guard end < input.count, input[end] == 0x22 else { return nil }
        position = end &+ 1
        return JSONToken(.string, from: start &- 1, to: position, hasEscapes: hasEscapes)
    }

    /// Text with no escapes at all, as in JSON that lies inside another string.
    @inlinable @inline(always)
    package mutating func plainText(after lead: StaticString, in input: Span<UInt8>) -> Range<Int>? {
        guard input.extracting(droppingFirst: position).starts(with: lead) else { return nil }
        let start = position &+ lead.utf8CodeUnitCount
        position = input.endOfPlainJSONText(from: start)
        return start..<position
    }

    @inlinable @inline(always) package func ends(with rest: StaticString, in input: Span<UInt8>) -> Bool {
        input.extracting(droppingFirst: position).equals(rest)
    }
}
