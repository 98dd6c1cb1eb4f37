import Glibc
import SquallCodecs
import SquallCore

/// A program's standard input, output and errors, which are pipes.
final class Console {
    struct Line {
        let text: Bytes
        let isError: Bool
    }

    private final class Output {
        let pipe: Descriptor
        let identity: FileIdentity
        let isError: Bool
        /// What has come since the last line's end.
        var rest: Bytes = Bytes()

        init(_ pipe: Descriptor, isError: Bool) {
            self.pipe = pipe
            self.isError = isError
            identity = pipe.status.identity
            pipe.isBlocking = false
        }
    }

    private let outputs: [Output]
    /// The one that may hold bytes. It is read before the other is written to, which keeps lines in their order.
    private var written: Output?
    private var lines: [Line] = []
    private var sinceRest: (lines: Int, bytes: Int) = (0, 0)
    /// Squall keeps the reading end too, so that writing never raises SIGPIPE.
    private var input: (reading: Descriptor, writing: Descriptor)?
    private var unsent: Bytes = Bytes()

    private init(input: (reading: Descriptor, writing: Descriptor), output: Descriptor, errors: Descriptor) {
        self.input = input
        input.writing.isBlocking = false
        outputs = [Output(output, isError: false), Output(errors, isError: true)]
    }

    /// With the program's ends.
    static func make() -> (Console, (input: Descriptor, output: Descriptor, errors: Descriptor))? {
        guard let input = Descriptor.pipe(), let output = Descriptor.pipe(), let errors = Descriptor.pipe() else {
            return nil
        }
        let console = Console(input: input, output: output.reading, errors: errors.reading)
        return (console, (input.reading, output.writing, errors.writing))
    }

    // MARK: Input

    func send(line: Bytes) {
        unsent.append(line)
        unsent.append("\n")
        flushInput()
    }

    /// Writes what the pipe has room for.
    func flushInput() {
        guard !unsent.isEmpty, let input else { return }
        unsent.skip(input.writing.write(unsent))
    }

    func closeInput() { input = nil }

    // MARK: Output

    func isOutput(_ file: FileIdentity) -> Bool { outputs.contains { $0.identity == file } }

    func willWrite(to file: FileIdentity) throws(Guest.Failure) {
        guard let output = outputs.first(where: { $0.identity == file }), output !== written else { return }
        try drain()
        written = output
    }

    func drain() throws(Guest.Failure) {
        guard let output = written.take() else { return }
        while let bytes = output.pipe.read(upTo: 64 << 10), !bytes.isEmpty {
            var parts = bytes.parts(separatedBy: "\n")
            let unfinished = parts.removeLast()
            for part in parts {
                output.rest.append(part)
                endLine(of: output)
            }
            output.rest.append(unfinished)
            sinceRest = (sinceRest.lines + parts.count, sinceRest.bytes + bytes.count)
            try checkLimits(of: output)
        }
    }

    /// For when the program is over, and its last lines may have no end.
    func finish() {
        try? drain()
        for output in outputs where !output.rest.isEmpty { endLine(of: output) }
    }

    func takeLines() -> [Line] {
        defer { lines = [] }
        return lines
    }

    func didRest() { sinceRest = (0, 0) }

    private func endLine(of output: Output) {
        let length = output.rest.count - (output.rest.last == UInt8(ascii: "\r") ? 1 : 0)
        lines.append(Line(text: output.rest.slice(0..<length), isError: output.isError))
        output.rest = Bytes()
    }

    private func checkLimits(of output: Output) throws(Guest.Failure) {
        let excess: String
        if output.rest.count > ProgramLimit.lineLength.bytes {
            excess = "a line of more than \(ProgramLimit.lineLength)"
        } else if sinceRest.lines > ProgramLimit.linesWithoutRest {
            excess = "more than \(ProgramLimit.linesWithoutRest) lines and never waited"
        } else if sinceRest.bytes > ProgramLimit.outputWithoutRest.bytes {
            excess = "more than \(ProgramLimit.outputWithoutRest) and never waited"
        } else {
            return
        }
        throw .overran("floods its output: it printed \(excess)")
    }
}
