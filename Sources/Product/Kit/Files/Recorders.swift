import SquallCapture
import SquallCore
import SquallReport
import SquallSimulator

/// A listener that streams to a file.
package protocol Recorder: RunListener {
    var file: OutputFile { get }
}

/// Writes capture.pcap or radio.pcap.
package final class CaptureRecorder: Recorder {
    package typealias Medium = PcapWriter.Medium

    package let file: OutputFile
    private let writer: PcapWriter
    private let node: NodeID?

    /// With a `node`, holds what that node sends and receives. Otherwise, each packet as it leaves its sender.
    package init(_ file: OutputFile, of medium: Medium, at node: NodeID?) throws(FileError) {
        guard let writer = PcapWriter(file.stream, of: medium) else { throw FileError(cannot: "write", file.path) }
        self.file = file
        self.writer = writer
        self.node = node
    }

    package func tap(_ taps: inout Taps) { taps.packets = node.map(Taps.Packets.at) ?? .all }

    package func add(_ record: Record, _ symbols: borrowing SymbolTable) { writer.write(record) }
}

/// Writes trace.jsonl.
package final class TraceRecorder: Recorder {
    package let file: OutputFile
    private let encoder: TraceEncoder

    package init(_ file: OutputFile, plan: Plan) {
        self.file = file
        encoder = TraceEncoder(plan)
        file.write(encoder.header)
    }

    package func tap(_ taps: inout Taps) { taps.messages = true }

    package func add(_ record: Record, _ symbols: borrowing SymbolTable) {
        if let line = encoder.line(for: record, symbols) { file.write(line) }
    }
}
