/// Where the first few of a message's header lines end, and how long their names are. A search looks only at those whose
/// length fits, and at the lines that come after them.
struct FieldIndex {
    private static var capacity: Int { 8 }

    /// A byte for each line, the first lowest.
    private var nameLengths: UInt64 = 0
    /// The start of each line, and then the end of the last.
    private var bounds: InlineArray<9, UInt16> = InlineArray(repeating: 0)
    private var count: UInt8 = 0

    /// Where the lines start that it does not cover.
    var end: Int { Int(bounds[Int(count)]) }

    /// A line that does not fit is left to searches, with all that follow it.
    mutating func add(line: Range<Int>, nameLength: Int) {
        guard count < Self.capacity, line.lowerBound == end, line.upperBound <= UInt16.max, nameLength <= UInt8.max
        else { return }
        nameLengths |= UInt64(truncatingIfNeeded: nameLength) &<< (8 &* count)
        count &+= 1
        bounds[Int(count)] = UInt16(truncatingIfNeeded: line.upperBound)
    }

    /// `size` is that of all the lines.
    func mayHave(nameLength: Int, in size: Int) -> Bool { candidates(nameLength) != 0 || end < size }

    /// It may also give a line whose name has another length.
    @inline(__always) func forEachLine(withNameLength length: Int, _ body: (Range<Int>) -> Void) {
        var marks = candidates(length)
        while marks != 0, case let line = marks.trailingZeroBitCount / 8, line < count {
            body(Int(bounds[line])..<Int(bounds[line + 1]))
            marks &= marks &- 1
        }
    }

    /// The top bit of each byte that equals the length, and maybe of some above one that does.
    private func candidates(_ length: Int) -> UInt64 {
        let ones: UInt64 = 0x0101_0101_0101_0101
        let differences = nameLengths ^ (ones &* UInt64(UInt8(truncatingIfNeeded: length)))
        return (differences &- ones) & ~differences & (ones << 7)
    }
}
