import Glibc
import SquallCodecs
import SquallCore
import SquallModel
import SquallRunner
import SquallScenario

/// Another process of this executable, which runs one request at a time. Whatever ends it, ends only one run.
final class Worker {
    enum Answer {
        case done(RunResult)
        /// An end that says nothing of this seed: a signal from outside, or a trap while others were read.
        case killed(RunResult)
        case outOfMemory
    }

    private let process: ChildProcess
    private let masking: (String) -> String
    private var received: Bytes = Bytes()
    /// Spares a long answer from being searched again for each chunk.
    private var mayHaveLine: Bool = false
    private var hasEnded: Bool = false
    /// Whether it has yet to say that it has read a request of several seeds.
    private var isReadingAhead: Bool = false
    /// The first line of what it wrote that was no answer.
    private var lastWords: String?
    private var document: ScenarioDocument.Source?
    /// Whether it died of SIGKILL, as the kernel ends a process when memory runs out.
    private(set) var wasKilledOutright: Bool = false

    init(masking: @escaping (String) -> String) throws(FileError) {
        self.masking = masking
        // A backtrace would take seconds for each trap.
        let environment = ChildProcess.environment.filter { !$0.hasPrefix("SWIFT_BACKTRACE=") }
        process = try ChildProcess(
            Executable.link, [CommandLine.arguments[0], WorkerLoop.name],
            environment: environment + ["SWIFT_BACKTRACE=enable=no"])
    }

    var socket: Int32 { process.socket }
    var isAlive: Bool { process.isAlive }

    func send(_ request: RunRequest, _ source: ScenarioDocument.Source) {
        var request = request
        let (text, files) = (source.text, source.files)
        request.secrets = source.secrets
        let hasFiles = document?.files == files
        (request.text, request.files) = (
            hasFiles && document?.text.utf8.elementsEqual(text.utf8) == true ? nil : text, hasFiles ? nil : files
        )
        (document, isReadingAhead) = (source, !request.following.isEmpty)
        // If it has died, reading will tell.
        ("\(request.json.encoded())\n" as Bytes).write(to: socket)
    }

    /// Call it when the socket is readable.
    func read() {
        guard let chunk = process.read() else {
            hasEnded = true
            return
        }
        received.append(chunk)
        if chunk.span.firstIndex(of: 0x0a) != nil { mayHaveLine = true }
    }

    /// The next of those that have been read.
    func takeAnswer() throws -> Answer? {
        while mayHaveLine, let (line, rest) = received.split(at: "\n") {
            received = rest
            guard let answer = line.split(at: WorkerLoop.mark)?.after, let json = try? JSON(parsing: answer) else {
                lastWords = lastWords ?? (line.isEmpty ? nil : String(masking(line.text).prefix(300)))
                continue
            }
            if let failure = json.string { throw UsageError(failure.text) }
            (lastWords, isReadingAhead) = (nil, false)
            if json == .null { continue }
            return .done(RunResult(json))
        }
        mayHaveLine = false
        return hasEnded ? ending() : nil
    }

    private func ending() -> Answer {
        let (status, signal) = process.wait()
        guard status != WorkerLoop.outOfMemory else { return .outOfMemory }
        wasKilledOutright = signal == SIGKILL
        guard signal != SIGPROF else { return .done(RunResult(Symptom(.hang, "the run stopped making progress"))) }
        let cause = signal == 0 ? "exited with status \(status)" : "died of signal \(signal)"
        let runResult = RunResult(Symptom(.crash, "the process \(cause)" + (lastWords.map { ": " + $0 } ?? "")))
        return isReadingAhead || [SIGKILL, SIGTERM, SIGINT, SIGHUP].contains(signal)
            ? .killed(runResult) : .done(runResult)
    }
}
