/// Finds what a misspelt name was meant to be.
package enum Spelling {
    /// The candidate within a few slips of `name`, if there is one.
    package static func nearest(to name: String, among candidates: [String]) -> String? {
        let typed = Array(name.lowercased().prefix(64))
        let scored = candidates.map { (name: $0, distance: distance(typed, Array($0.lowercased().prefix(64)))) }
        guard let best = scored.min(by: { $0.distance < $1.distance }) else { return nil }
        return best.distance <= max(1, typed.count / 3) ? best.name : nil
    }

    /// The way out, for the end of a message.
    package static func advice(for name: String, among candidates: [String]) -> String {
        if let nearest = nearest(to: name, among: candidates) { return "did you mean '\(nearest)'?" }
        guard !candidates.isEmpty else { return "there are none to choose from" }
        return "choose from " + candidates.prefix(40).joined(separator: ", ") + (candidates.count > 40 ? ", ..." : "")
    }

    /// Insertions, deletions, replacements and swaps of neighbours.
    private static func distance(_ a: [Character], _ b: [Character]) -> Int {
        var rows = [Array(0...b.count)]
        for i in a.indices {
            var row = [i + 1]
            for j in b.indices {
                var best = min(rows[i][j + 1] + 1, row[j] + 1, rows[i][j] + (a[i] == b[j] ? 0 : 1))
                if i > 0, j > 0, a[i] == b[j - 1], a[i - 1] == b[j] { best = min(best, rows[i - 1][j - 1] + 1) }
                row.append(best)
            }
            rows.append(row)
        }
        return rows[a.count][b.count]
    }
}
