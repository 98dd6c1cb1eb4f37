import SquallCore

/// For text with numbers in it, and with parts that repeat or may be missing.
extension JSONStencil {
    /// Returns whether the literal stood next.
    @inlinable @inline(always) package mutating func skip(_ literal: StaticString, in input: Span<UInt8>) -> Bool {
        guard input.extracting(droppingFirst: position).starts(with: literal) else { return false }
        position &+= literal.utf8CodeUnitCount
        return true
    }

    /// A whole number with no sign. It stops at fifteen digits, so what follows a longer one will not match.
    @inlinable @inline(always) package mutating func number(after lead: StaticString, in input: Span<UInt8>) -> Int? {
        guard skip(lead, in: input) else { return nil }
        guard !skip("0", in: input) else { return 0 }
        let end = min(position &+ 15, input.count)
        var number = 0
        while position < end, input[position].isDigit {
            number = number &* 10 &+ Int(input[position] &- 0x30)
            position &+= 1
        }
        return number == 0 ? nil : number
    }
}
