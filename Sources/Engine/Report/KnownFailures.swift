import SquallCodecs
import SquallCore
import SquallModel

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
        let lines = text.split(omittingEmptySubsequences: false, whereSeparator: \.isNewline)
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

    /// Of the entries that passed in some shard, those that none of these runs of report.json saw broken.
    package static func stale(among entries: [Entry], after runs: [StoredRun]) -> [Entry] {
        let ids = Set(runs.flatMap(\.rules).filter(\.isBroken).map(\.id))
        let byLine = Dictionary(entries.filter { !ids.contains($0.id) }.map { ($0.position.line, $0) }) { $1 }
        return byLine.sorted { $0.key < $1.key }.map(\.value)
    }

    private func lists(_ id: String) -> Bool { entries.contains { $0.id == id } }
}

extension KnownFailures.Entry {
    package init(_ json: JSON) {
        let (line, column) = (json["line"]?.integer ?? 1, json["column"]?.integer ?? 1)
        self.init(
            id: json["id"].words,
            position: SourcePosition(file: json["file"].words, line: line, column: column, excerpt: ""))
    }

    package var json: JSON {
        ["id": JSON(id), "file": JSON(position.file), "line": JSON(position.line), "column": JSON(position.column)]
    }
}
