import SquallCore

/// The lines of output that a runner of GitHub Actions obeys.
package enum WorkflowCommand {
    /// GitHub shows this many errors of a step, and drops the rest without a word.
    private static var annotationLimit: Int { 10 }
    /// Of the list in the last annotation, in characters. The runner cuts a message at 4,096.
    private static var room: (list: Int, line: Int) { (3_000, 200) }

    /// An annotation for each problem. If they are too many, the last counts and lists those that got none.
    package static func errors(_ problems: [Problem]) -> [String] {
        guard problems.count > annotationLimit else { return problems.map(error) }
        // One scenario's many failures must not crowd out the other scenarios.
        var (subjects, firsts, repeats): (Set<String>, [Problem], [Problem]) = ([], [], [])
        for problem in problems {
            if subjects.insert(problem.subject).inserted { firsts.append(problem) } else { repeats.append(problem) }
        }
        let ordered = firsts + repeats
        let rest = ordered.dropFirst(annotationLimit - 1)
        return (ordered.prefix(annotationLimit - 1) + [digest(of: rest, among: problems.count)]).map(error)
    }

    private static func digest(of rest: ArraySlice<Problem>, among total: Int) -> Problem {
        var lines: [String] = []
        var length = 0
        for problem in rest {
            let line = String("\(problem.subject): \(problem.message)".unicodeScalars.prefix(room.line))
            length += line.utf16.count + 1
            guard length <= room.list else { break }
            lines.append(line)
        }
        let title = "\(rest.count) more failures"
        let head = "\(title), of \(total) in all. GitHub shows only \(annotationLimit) annotations for a step."
        let tail =
            rest.count > lines.count ? ["... and \(rest.count - lines.count) more; see the log and the reports"] : []
        return Problem(subject: title, message: ([head] + lines + tail).joined(separator: "\n"), file: "")
    }

    /// Shows as an annotation on the problem's file.
    package static func error(_ problem: Problem) -> String { annotation("error", problem) }

    package static func warning(_ problem: Problem) -> String { annotation("warning", problem) }

    private static func annotation(_ level: String, _ problem: Problem) -> String {
        let place = problem.place.map { [("line", String($0.line)), ("col", String($0.column))] } ?? []
        let properties = ([("file", FilePath(problem.file).normal.text)] + place + [("title", problem.subject)])
            .filter { !$1.isEmpty }.map { "\($0)=\(escaped($1, "%\r\n:,"))" }
        return "::\(level) \(properties.joined(separator: ","))::\(escaped(problem.message, "%\r\n"))"
    }

    /// A line that is no command. Those start with `::` after any spaces, or have `##[` anywhere.
    package static func inert(_ line: String) -> String {
        var output = String.UnicodeScalarView()
        for scalar in line.unicodeScalars {
            let opens =
                scalar == "[" && output.suffix(2).elementsEqual(["#", "#"])
                || scalar == ":" && output.drop(while: \.properties.isWhitespace).elementsEqual([":"])
            output.append(contentsOf: opens ? [" ", scalar] : [scalar])
        }
        return String(output)
    }

    /// The runner knows no escape for other control characters.
    private static func escaped(_ text: String, _ special: String) -> String {
        text.unicodeScalars.map { scalar in
            guard !special.unicodeScalars.contains(scalar) else { return "%" + [UInt8(scalar.value)].hex.uppercased() }
            return scalar.properties.generalCategory == .control ? "\u{fffd}" : String(scalar)
        }.joined()
    }
}
