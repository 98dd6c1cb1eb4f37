/// A table for people, which the terminal and Markdown each lay out in their way.
package struct TextTable: Sendable {
    package let caption: String
    package let heading: [String]
    package let rows: [[String]]

    package init(caption: String, heading: [String], rows: [[String]]) {
        self.caption = caption
        self.heading = heading
        self.rows = rows
    }
}

extension [[String]] {
    /// The rows as lines, with each column as wide as its widest cell.
    package var aligned: [String] {
        let widths = (0..<(map(\.count).max() ?? 0)).map { column in
            map { $0.indices.contains(column) ? $0[column].count : 0 }.max() ?? 0
        }
        return map { row in
            var line = zip(row, widths).map { $0.padded(to: $1 + 2) }.joined()
            while line.last == " " { line.removeLast() }
            return line
        }
    }
}

extension String {
    package func padded(to width: Int) -> String { self + String(repeating: " ", count: Swift.max(0, width - count)) }
}
