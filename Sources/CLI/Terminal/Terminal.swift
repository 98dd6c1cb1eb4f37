import Glibc
import SquallCore
import SquallReport
import SquallRunner
import Synchronization

/// Standard output or standard error.
struct Terminal {
    enum Style: String {
        case good = "1;32"
        case bad = "1;31"
        case caution = "1;33"
        case strong = "1"
    }

    static let output: Terminal = Terminal(STDOUT_FILENO)
    static let errors: Terminal = Terminal(STDERR_FILENO)
    /// Why standard output could not be written, as an `errno`.
    private static let outputFailure: Atomic<Int32> = Atomic(0)
    /// Under `--quiet`, the lines of standard output, which are shown only if the command fails.
    private static let heldLines: Mutex<String?> = Mutex(nil)

    /// Whether a person is watching, so that a line can be drawn again.
    let isInteractive: Bool
    private let isColoured: Bool
    /// Whether GitHub Actions reads along, and obeys what looks like a command.
    private let isInWorkflow: Bool
    private let descriptor: Int32

    private init(_ descriptor: Int32) {
        func variable(_ name: String) -> String { getenv(name).map { String(cString: $0) } ?? "" }
        self.descriptor = descriptor
        isInteractive = isatty(descriptor) == 1 && variable("TERM") != "dumb"
        isColoured = isInteractive && variable("NO_COLOR").isEmpty
        isInWorkflow = variable("GITHUB_ACTIONS") == "true"
    }

    /// A standard descriptor that was closed would go to the next file opened, and the terminal's lines with it.
    static func reserveDescriptors() {
        for descriptor in STDIN_FILENO...STDERR_FILENO where fcntl(descriptor, F_GETFD) < 0 {
            _ = open("/dev/null", O_RDWR)
        }
    }

    /// A reader that has left is no failure, but a full disk is.
    static func checkOutput() throws(FileError) {
        guard case let number = outputFailure.load(ordering: .relaxed), number != 0 else { return }
        throw FileError(cannotWrite: "standard output", because: String(cString: strerror(number)))
    }

    static var isQuiet: Bool { heldLines.withLock { $0 != nil } }

    static func hush() { heldLines.withLock { $0 = "" } }

    static func speakUp() { output.write(heldLines.withLock { $0.take() } ?? "") }

    /// Says why the command cannot go on.
    static func fail(_ message: String) {
        errors.write(["squall: " + errors.styled("error:", .bad) + " " + KnownSecrets.masking(message).printable])
    }

    static func warn(_ message: String) {
        errors.write(["squall: " + errors.styled("warning:", .caution) + " " + message.printable])
    }

    func styled(_ text: String, _ style: Style) -> String {
        isColoured ? "\u{1b}[\(style.rawValue)m\(text)\u{1b}[0m" : text
    }

    func verdict(passed: Bool) -> String { passed ? styled("PASS", .good) : styled("FAIL", .bad) }

    func write(_ lines: [String]) {
        let text = lines.map { (isInWorkflow ? WorkflowCommand.inert($0) : $0) + "\n" }.joined()
        if descriptor != STDOUT_FILENO || Self.heldLines.withLock({ $0?.append(text) == nil }) { write(text) }
    }

    /// Only on GitHub Actions.
    func annotate(_ problems: @autoclosure () -> [Problem]) {
        if isInWorkflow { write(WorkflowCommand.errors(problems()).map { $0 + "\n" }.joined()) }
    }

    /// Only on GitHub Actions, for what fails nothing.
    func annotate(warnings: @autoclosure () -> [Problem]) {
        if isInWorkflow { write(warnings().map { WorkflowCommand.warning($0) + "\n" }.joined()) }
    }

    func write(_ text: String) {
        guard !Bytes(text).write(to: descriptor), descriptor == STDOUT_FILENO, errno != EPIPE else { return }
        Self.outputFailure.store(errno, ordering: .relaxed)
    }

    /// `file:line:column: label: message`, then the line with a caret under the place.
    func lines(_ label: String, _ style: Style, _ message: String, at position: SourcePosition) -> [String] {
        // Of a long line, only the part round the place is shown.
        let skipped = position.caret > 120 ? position.caret - 60 : 0
        let shown = position.excerpt.unicodeScalars.dropFirst(skipped).prefix(160)
        let indent = String(shown.prefix(position.caret - 1 - skipped).map { $0 == "\t" ? "\t" : " " })
        return [
            styled(position.description.printable + ":", .strong) + " " + styled(label + ":", style) + " "
                + message.printable,
            "  " + String(shown).printable, "  " + indent + styled("^", style),
        ]
    }

    func lines(_ table: TextTable) -> [String] {
        let rows = ([table.heading] + table.rows).map { $0.map(\.printable) }.aligned
        return [styled(table.caption.printable, .strong)] + rows.map { "  " + $0 }
    }

    func lines(_ diagnostic: Diagnostic) -> [String] {
        lines(
            diagnostic.severity.rawValue, diagnostic.severity == .error ? .bad : .caution, diagnostic.message,
            at: diagnostic.position)
    }
}

extension OutputFolder {
    /// The line that tells of a file in it.
    func note(of file: String) -> String { "Wrote " + path.appending(file).text.printable }
}
