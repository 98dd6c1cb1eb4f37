extension String {
    /// One word to a POSIX shell.
    package var shellQuoted: String {
        guard isEmpty || !utf8.allSatisfy({ $0.isLetter || $0.isDigit || $0.isOne(of: "_-+=./:%@,") }) else {
            return self
        }
        return "'" + unicodeScalars.map { $0 == "'" ? #"'\''"# : String($0) }.joined() + "'"
    }
}

extension [String] {
    /// These words to a POSIX shell.
    package var shellLine: String { map(\.shellQuoted).joined(separator: " ") }
}

extension String {
    /// Its words as a POSIX shell would take them apart, with nothing expanded. Nil if a quote is left open.
    package var shellWords: [String]? {
        var words: [String] = []
        var word: String?
        var quote: Character?
        var rest = self[...]
        while let character = rest.popFirst() {
            switch (character, quote) {
            case _ where character == quote: quote = nil
            case ("'", nil), ("\"", nil):
                quote = character
                word = word ?? ""
            case ("\\", _) where quote == nil || quote == "\"" && rest.first.map("$`\"\\".contains) == true:
                guard let escaped = rest.popFirst() else { return nil }
                word = (word ?? "") + [escaped]
            case (_, nil) where character.isWhitespace:
                if let finished = word.take() { words.append(finished) }
            default: word = (word ?? "") + [character]
            }
        }
        return quote == nil ? words + (word.map { [$0] } ?? []) : nil
    }
}
