import SquallCore

/// A CSV file of places, as spreadsheets save them: `x,y` in each row, or any columns under a header that has those two.
enum PlaceTable {
    static func points(in file: inout TraceFile) -> [Point] {
        let rows = file.source.lines.lazy.map(\.trimmed).filter { !$0.isEmpty && !$0.hasPrefix("#") }
        let separator: Character = [";", "\t"].first { rows.first?.contains($0) == true } ?? ","
        var columns: (x: Int, y: Int)?
        var points: [Point] = []
        file.forEachLine(split: { cells(of: $0, separator: separator) }) { line throws(Diagnostic) in
            if columns == nil {
                let names = line.fields.map { $0.lowercased() }
                guard !names[0].hasPrefix("sep=") else { return }
                if let x = names.firstIndex(of: "x"), let y = names.firstIndex(of: "y") {
                    columns = (x, y)
                    return
                }
                columns = (0, 1)
                guard names.dropFirst(2).allSatisfy(\.isEmpty) else {
                    throw line.failure(
                        "there are more than two columns; add a first line that names x and y among them")
                }
            }
            guard let (x, y) = columns else { return }
            var point = Point.zero
            for column in 0...max(x, y) {
                guard column == x || column == y else {
                    _ = try line.word("a column")
                    continue
                }
                // Where semicolons separate, commas are decimal points.
                let value = try line.read("a coordinate in metres") { cell in
                    Double(decimal: String(cell.map { $0 == "," && separator != "," ? "." : $0 })).flatMap {
                        $0.magnitude <= Point.limit ? $0 : nil
                    }
                }
                if column == x { point.x = value } else { point.y = value }
            }
            points.append(point)
        }
        return points
    }

    private static func cells(of row: Substring, separator: Character) -> [Substring] {
        var isQuoted = false
        let cells = row.split(omittingEmptySubsequences: false) { character in
            if character == "\"" { isQuoted.toggle() }
            return character == separator && !isQuoted
        }
        return cells.map { cell in
            var cell = cell.drop { $0.isWhitespace || $0 == "\"" }
            while cell.last.map({ $0.isWhitespace || $0 == "\"" }) == true { cell = cell.dropLast() }
            return cell
        }
    }
}
