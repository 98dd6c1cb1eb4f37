import SquallCore

/// Finds known secrets in a text, without taking ordinary words for them.
///
/// A distinctive one counts wherever it stands. A plain word or a short number counts only where it is a whole value,
/// and one of under four bytes only after its name, which ``SecretNames`` looks for.
package struct SecretValues: Sendable {
    private static var shortest: (word: Int, distinctive: Int, cut: Int) { (4, 6, 8) }
    /// No quote is cut to fewer bytes than this.
    private static var shortestCutQuote: Int { 40 }

    private let known: Set<Bytes>
    /// Sorted.
    private let distinctive: [Bytes]
    private let wordLengths: [Int]
    /// By byte, whether one of them starts with it.
    private let isInitial: [Bool]

    init(_ values: [Bytes] = []) {
        known = Set(values.filter { !$0.isEmpty && $0 != Bytes.secretMask })
        distinctive = known.filter(Self.isDistinctive).sorted()
        let words = known.filter { !Self.isDistinctive($0) && $0.count >= Self.shortest.word }
        wordLengths = Set(words.map(\.count)).sorted(by: >)
        let initials = Set(known.map { $0[0] })
        isInitial = known.isEmpty ? [] : (0...UInt8.max).map(initials.contains)
    }

    package var all: [Bytes] { known.sorted() }
    package var isEmpty: Bool { known.isEmpty }

    package func contains(_ value: Bytes) -> Bool { known.contains(value) }

    /// Whether it is unlikely to turn up in a text by chance.
    package static func isDistinctive(_ value: Bytes) -> Bool {
        guard value.count >= shortest.distinctive else { return false }
        if value.allSatisfy({ $0.isLetter && $0 == $0.lowercased }) { return value.count > 12 }
        return value.count >= 8 || !value.allSatisfy(\.isLetter) && !value.allSatisfy(\.isDigit)
    }

    package func ranges(in text: Bytes) -> [Range<Int>] {
        var ranges: [Range<Int>] = []
        var start = 0
        while start < text.count, !isEmpty {
            guard isInitial[Int(text[start])],
                let length = distinctiveLength(at: start, in: text) ?? wordLength(at: start, in: text)
            else {
                start += 1
                continue
            }
            ranges.append(start..<start + length)
            start += length
        }
        return ranges
    }

    private func distinctiveLength(at start: Int, in text: Bytes) -> Int? {
        let rest = text.slice(start..<text.count)
        let next = distinctive.partitionPoint { rest < $0 }
        // In a sorted list, the longest start in common is with a neighbour.
        let shared = distinctive[max(next - 1, 0)..<min(next + 1, distinctive.count)].map { value in
            zip(value, rest).prefix { $0 == $1 }.count
        }
        guard let longest = shared.max(), longest >= Self.shortest.distinctive else { return nil }
        let after = rest.slice(longest..<rest.count)
        let isCut = after.first?.isOne(of: "')") != false || after.span.starts(with: "...") || after[0] == 0xef
        if isCut, longest >= Self.shortest.cut, start + longest >= Self.shortestCutQuote { return longest }
        return (Self.shortest.distinctive...longest).last { length in
            known.contains(rest.slice(0..<length)) && Self.isDistinctive(rest.slice(0..<length))
        }
    }

    private func wordLength(at start: Int, in text: Bytes) -> Int? {
        wordLengths.first { length in
            start + length <= text.count && known.contains(text.slice(start..<start + length))
                && Self.isWholeValue(start..<start + length, in: text)
        }
    }

    private static func isWholeValue(_ range: Range<Int>, in text: Bytes) -> Bool {
        let before = text.slice(0..<range.lowerBound)
        let after = text.slice(range.upperBound..<text.count)
        // A key of an object is a name.
        guard !after.span.starts(with: "\":"), !after.span.starts(with: "\\\":") else { return false }
        let isListed = before.last?.isOne(of: "[-") == true || before.suffix(2).elementsEqual(": ".utf8)
        let opens = before.last?.isOne(of: "\"'=") != false || isListed && !text.slice(range).allSatisfy(\.isDigit)
        let closes = after.first?.isOne(of: "\"'\\&;,]})") != false || after[0] == " " && before.last == 0x3d
        return opens && closes
    }
}
