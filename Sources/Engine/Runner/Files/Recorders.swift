import Glibc
import SquallCapture
import SquallCore
import SquallModel
import SquallReport
import SquallSimulator

/// A listener that streams to a file.
package protocol Recorder: RunListener {
    /// Called now and then during the run.
    func check() throws(FileError)
    func commit() throws(FileError)
}

/// Writes capture.pcap or radio.pcap.
final class CaptureRecorder: Recorder {
    private let file: OutputFile
    private let writer: PcapWriter
    private let packets: Taps.Packets
    let onlyEvents: [EventKind]?

    init(_ file: OutputFile, of medium: CaptureFilter.Medium, _ options: CaptureOptions) throws {
        writer = PcapWriter(file.stream, of: medium, try options.captureFilter())
        (self.file, packets) = (file, options.packets)
        onlyEvents = medium == .ethernet ? [] : nil
    }

    func tap(_ taps: inout Taps) { taps.packets = packets }
    func add(_ record: Record, _ symbols: borrowing SymbolTable) { writer.write(record) }
    func take(_ packets: inout PacketQueue) { writer.take(&packets) }
    func check() throws(FileError) { try file.check() }

    func commit() throws(FileError) {
        writer.flush()
        try file.commit()
    }
}

/// Writes capture.pcapng, or the same to a pipe. A reader that leaves the pipe does not end the run.
final class AnnotatingRecorder: Recorder {
    private let file: OutputFile?
    private let stream: UnsafeMutablePointer<FILE>
    private let annotator: Annotator
    private let packets: Taps.Packets

    /// Takes the descriptor over.
    convenience init(pipe descriptor: Int32, _ plan: Plan, _ options: CaptureOptions) throws {
        guard let stream = fdopen(descriptor, "w") else { throw FileError(cannotWrite: "the pipe") }
        try self.init(nil, stream, plan, options)
    }

    convenience init(_ file: OutputFile, _ plan: Plan, _ options: CaptureOptions) throws {
        try self.init(file, file.stream, plan, options)
    }

    private init(_ file: OutputFile?, _ stream: UnsafeMutablePointer<FILE>, _ plan: Plan, _ options: CaptureOptions)
        throws
    {
        (self.file, self.stream, packets) = (file, stream, options.packets)
        annotator = Annotator(stream, plan, try options.captureFilter(), followsJourneys: packets == .all)
    }

    func tap(_ taps: inout Taps) { (taps.packets, taps.journeys, taps.violations) = (packets, packets == .all, true) }
    func add(_ record: Record, _ symbols: borrowing SymbolTable) { annotator.add(record) }
    func add(_ violation: Violation) { annotator.add(violation) }
    func add(_ step: Step, masking secrets: Secrets) { annotator.add(step) }

    func check() throws(FileError) {
        annotator.flush(isLive: file == nil)
        if let file { try file.check() } else { try checkPipe(fflush(stream)) }
    }

    func commit() throws(FileError) {
        annotator.finish()
        if let file { try file.commit() } else { try checkPipe(fclose(stream)) }
    }

    private func checkPipe(_ status: Int32) throws(FileError) {
        if status != 0, errno != EPIPE { throw FileError(cannotWrite: "standard output") }
    }
}

/// Writes trace.jsonl.
final class TraceRecorder: Recorder {
    private let file: OutputFile
    private var encoder: TraceEncoder

    init(_ file: OutputFile, plan: Plan) {
        self.file = file
        encoder = TraceEncoder(plan, masking: plan.secrets)
        file.write(encoder.header)
    }

    func tap(_ taps: inout Taps) { taps.messages = true }
    func add(_ step: Step, masking secrets: Secrets) { encoder.add(step, masking: secrets) }

    func add(_ record: Record, _ symbols: borrowing SymbolTable) {
        if let line = encoder.line(for: record, symbols) { file.write(line) }
    }

    func check() throws(FileError) { try file.check() }
    func commit() throws(FileError) { try file.commit() }
}
