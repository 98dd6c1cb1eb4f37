/// A place in a scenario file. Lines and columns count from 1, and columns count Unicode scalars.
/// A class, since each value of a document has one.
package final class SourcePosition: Hashable, Sendable, CustomStringConvertible {
    package let file: String
    package let line: Int
    package let column: Int
    /// The whole line, to show under a message.
    package let excerpt: Substring
    /// The column within the excerpt, which differs once a secret before it is masked.
    package let caret: Int

    package init(file: String, line: Int, column: Int, excerpt: Substring, caret: Int? = nil) {
        self.caret = caret ?? column
        self.file = file
        self.line = line
        self.column = column
        self.excerpt = excerpt
    }

    package var description: String { "\(file):\(line):\(column)" }

    package static func == (a: SourcePosition, b: SourcePosition) -> Bool {
        (a.line, a.column, a.file, a.excerpt) == (b.line, b.column, b.file, b.excerpt)
    }

    package func hash(into hasher: inout Hasher) {
        hasher.combine(line)
        hasher.combine(column)
        hasher.combine(file)
    }
}

/// Something to tell the author of a scenario. The message names the cause and a way out.
package struct Diagnostic: Error, Hashable, Sendable {
    package enum Severity: String, Sendable {
        case error, warning
    }

    package let severity: Severity
    package let position: SourcePosition
    package let message: String

    package init(_ severity: Severity, _ message: String, at position: SourcePosition) {
        self.severity = severity
        self.position = position
        self.message = message
    }
}
