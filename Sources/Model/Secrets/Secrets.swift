import SquallCore

/// Masks secrets in text that Squall quotes: wire messages, events, failures and lines of a scenario.
///
/// It finds a secret by its value, if the scenario gave it, and by the name before it, as in `password=...`. The second
/// way also covers what real peers send. Only quoted text goes through it, and before that is cut short or encoded, so
/// masking changes no verdict, figure or digest, and breaks no file's format.
package struct Secrets: Sendable {
    /// Which named values are taken for secrets.
    package enum Scope: Sendable {
        /// Only those that the scenario gave. For Squall's own sentences, which may advise `secret=VALUE`.
        case known
        case quoted
        /// In a line of YAML, where a value needs no quotes.
        case source
    }

    /// Where a secret stands in a text.
    package struct Match: Sendable {
        package let range: Range<Int>
        /// Goes round the mask where the secret was a JSON number.
        var quote: Bytes = Bytes()
    }

    /// Stands for a secret in a command or a scenario, where it must be given again.
    package static var placeholder: String { "..." }

    package var names: SecretNames = SecretNames()
    package private(set) var values: SecretValues = SecretValues()

    package init() {}

    /// With a number, it is one of the values of a sweep's axis.
    package static func isPlaceholder(_ text: String) -> Bool {
        text.hasPrefix(placeholder) && text.utf8.dropFirst(placeholder.utf8.count).allSatisfy(\.isDigit)
    }

    /// Each value in every spelling that it may have.
    package mutating func add(_ spellings: [Bytes]) { values = SecretValues(values.all + spellings) }

    package func masking(_ text: String, _ scope: Scope = .quoted) -> String { masking(Bytes(text), scope).text }

    package func masking(_ text: Bytes, _ scope: Scope = .quoted) -> Bytes {
        Self.replacing(matches(in: text, scope), in: text)
    }

    package func masking(_ value: Bytes, of field: EventField) -> Bytes {
        guard field.form == .text, !value.isEmpty else { return value }
        return names.includes(Bytes(field.name)) ? .secretMask : masking(value)
    }

    /// The caret stays under the same word.
    package func masking(_ position: SourcePosition) -> SourcePosition {
        let line = Bytes(String(position.excerpt))
        let matches = matches(in: line, .source)
        guard !matches.isEmpty else { return position }
        let offset = String(position.excerpt.unicodeScalars.prefix(position.column - 1)).utf8.count
        let caret = matches.first { $0.range.contains(offset) }?.range.lowerBound ?? offset
        let before = Self.replacing(matches.filter { $0.range.upperBound <= caret }, in: line.slice(0..<caret))
        return SourcePosition(
            file: position.file, line: position.line, column: position.column,
            excerpt: Self.replacing(matches, in: line).text[...], caret: before.text.unicodeScalars.count + 1)
    }

    package func masking(_ diagnostic: Diagnostic) -> Diagnostic {
        let line = Bytes(String(diagnostic.position.excerpt))
        let quotes = SecretQuotes(in: line, hiding: matches(in: line, .source).map(\.range))
        let message = masking(Bytes(diagnostic.message), .known)
        let masked = Self.replacing(quotes.ranges(in: message).map { Match(range: $0) }, in: message)
        return Diagnostic(diagnostic.severity, masked.text, at: masking(diagnostic.position))
    }

    /// In order, and apart from each other.
    package func matches(in text: Bytes, _ scope: Scope = .quoted) -> [Match] {
        let named = names.matches(in: text, scope, isKnown: values.contains)
        let all = named + values.ranges(in: text).map { Match(range: $0) }
        var joined: [Match] = []
        for match in all.sorted(by: { $0.range.lowerBound < $1.range.lowerBound }) {
            guard let last = joined.last, match.range.lowerBound < last.range.upperBound else {
                joined.append(match)
                continue
            }
            let range = last.range.lowerBound..<max(last.range.upperBound, match.range.upperBound)
            joined[joined.count - 1] = Match(range: range, quote: last.quote)
        }
        return joined
    }

    private static func replacing(_ matches: [Match], in text: Bytes) -> Bytes {
        guard !matches.isEmpty else { return text }
        var masked = Bytes()
        var start = 0
        for match in matches {
            masked.append(
                "\(text.slice(start..<match.range.lowerBound))\(match.quote)\(Bytes.secretMask)\(match.quote)")
            start = match.range.upperBound
        }
        masked.append(text.slice(start..<text.count))
        return masked
    }
}
