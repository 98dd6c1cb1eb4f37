import SquallCore

/// Rules and scenarios that are known to fail. They let a suite pass while they last, and fail it once they pass.
package struct KnownFailures: Sendable {
    /// A rule's id, or a scenario's.
    package struct Entry: Sendable {
        package let id: String
        package let position: SourcePosition

        /// For an entry that is stale.
        package var message: String { "'\(id)' is listed as a known failure, but passes now; remove it from the list" }
    }

    package let entries: [Entry]

    /// One id to a line. A `#` starts a comment.
    package init(_ text: String = "", file: String = "") {
        let lines = text.drop { $0 == "\u{feff}" }.split(omittingEmptySubsequences: false, whereSeparator: \.isNewline)
        entries = lines.enumerated().compactMap { number, line in
            var id = line.prefix { $0 != "#" }.drop(while: \.isWhitespace)
            while id.last?.isWhitespace == true { id = id.dropLast() }
            let column = line[..<id.startIndex].unicodeScalars.count + 1
            let position = SourcePosition(file: file, line: number + 1, column: column, excerpt: line)
            return id.isEmpty ? nil : Entry(id: String(id), position: position)
        }
    }

    /// Whether the run failed, and only as the list says. A listed rule excuses the expectations that fail with it.
    package func excuses(_ id: String, _ outcome: Outcome) -> Bool {
        guard !outcome.passed, outcome.interruption == nil else { return false }
        let broken = outcome.rules.filter(\.fails)
        return lists(id) || !broken.isEmpty && broken.allSatisfy { lists($0.rule.id) }
    }

    /// The entries that these runs put to the test, and that passed it.
    package func stale(after runs: [RunReport]) -> [Entry] {
        let rules = RuleTable(runs).rows
        return entries.filter { entry in
            runs.contains { $0.id == entry.id && $0.outcome.passed }
                || rules.contains { $0.rule.id == entry.id && [.held, .expected].contains($0.tally.verdict) }
        }
    }

    private func lists(_ id: String) -> Bool { entries.contains { $0.id == id } }
}
