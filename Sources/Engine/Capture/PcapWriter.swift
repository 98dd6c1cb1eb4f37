import CPcap
import SquallCore

/// Streams packets to a pcap file. A frame's timestamp is its time in the run, to the nanosecond.
///
/// It gathers frames itself, since libpcap's two calls of `fwrite` for each cost more than making the frame.
package final class PcapWriter {
    private static var blockSize: Int { 256 << 10 }

    private let file: UnsafeMutablePointer<FILE>
    private let medium: CaptureFilter.Medium
    private let captureFilter: CaptureFilter
    private var block: Bytes = Bytes()

    /// The file stays the caller's to flush, check and close, after ``flush()``.
    package init(_ file: UnsafeMutablePointer<FILE>, of medium: CaptureFilter.Medium, _ captureFilter: CaptureFilter) {
        (self.file, self.medium, self.captureFilter) = (file, medium, captureFilter)
        // The mark of nanoseconds, version 2.4, and two fields that are no longer used.
        let header: [Int] = [0xa1b2_3c4d, 4 << 16 | 2, 0, 0, captureFilter.snapLength, Int(medium.linkType)]
        block.append(atMost: 4 * header.count) { for number in header { $0.write(field: number) } }
    }

    /// Passes over a record that is no packet of its medium.
    package func write(_ record: Record) {
        switch (record.body, medium) {
        case (.packet, .ethernet), (.radioPacket, .radio):
            if captureFilter.sift(record) != nil { addFrame(at: record.time) }
        default: break
        }
    }

    package func write(_ packet: Packet, at time: Instant) {
        guard medium == .ethernet else { return }
        let size = packet.segment.frameSize.bytes
        if captureFilter.keepsAll, size <= captureFilter.snapLength {
            addFrame(of: size, at: time) { EthernetFrame.write(packet, to: &$0) }
        } else if captureFilter.passes(packet) {
            addFrame(at: time)
        }
    }

    package func flush() {
        let written = block
        _ = written.span.withUnsafeBytes { fwrite($0.baseAddress, 1, $0.count, file) }
        block.removeAll()
    }

    /// The one that the filter has just made.
    private func addFrame(at time: Instant) {
        let (frame, limit) = (captureFilter.frame, captureFilter.snapLength)
        addFrame(of: frame.count, at: time) { $0.write(frame.span.extracting(first: limit)) }
    }

    @inline(__always) private func addFrame(of size: Int, at time: Instant, _ writeKeptPart: (inout ByteWriter) -> Void)
    {
        let (seconds, nanoseconds) = time.sinceStart.nanoseconds.quotientAndRemainder(dividingBy: 1_000_000_000)
        let kept = min(size, captureFilter.snapLength)
        block.append(atMost: 16 + kept) { output in
            output.write(field: seconds)
            output.write(field: nanoseconds)
            output.write(field: kept)
            output.write(field: size)
            writeKeptPart(&output)
        }
        if block.count >= Self.blockSize { flush() }
    }
}

extension ByteWriter {
    /// Four bytes, the lowest first.
    fileprivate mutating func write(field: Int) { write(bigEndian: UInt32(truncatingIfNeeded: field).byteSwapped) }
}
