import SquallCore

/// Finds where the message about a line quotes a piece of a secret in it, which was read as a tag, an alias, a key or a
/// parameter.
struct SecretQuotes {
    private let line: Bytes
    private let hidden: [Range<Int>]

    init(in line: Bytes, hiding hidden: [Range<Int>]) {
        self.line = line
        self.hidden = hidden
    }

    /// In order, and apart from each other.
    func ranges(in message: Bytes) -> [Range<Int>] {
        var ranges: [Range<Int>] = []
        var start = 1
        while start < message.count, !hidden.isEmpty {
            let length = message[start - 1].isOne(of: "'$(&:= ") ? pieceLength(at: start, in: message) : 0
            if length > 0 { ranges.append(start..<start + length) }
            start += max(length, 1)
        }
        return ranges
    }

    /// Only whole words count, so that the advice in a message stays.
    private func pieceLength(at start: Int, in message: Bytes) -> Int {
        var longest = 0
        for range in hidden {
            for index in range
            where index == range.lowerBound || !Self.isOfWord(line[index - 1]) && line[index - 1] != "-" {
                let length = zip(line[index..<range.upperBound], message[start...]).prefix { $0 == $1 }.count
                let piece = line[index..<index + length]
                let endsWord = index + length == range.upperBound || !Self.isOfWord(line[index + length])
                let endsQuote = start + length == message.count || message[start + length].isOne(of: "') ")
                if endsWord, endsQuote, piece.contains(where: Self.isOfWord) { longest = max(longest, length) }
            }
        }
        return longest
    }

    private static func isOfWord(_ byte: UInt8) -> Bool { byte.isLetter || byte.isDigit || byte == "_" || byte > 0x7f }
}
