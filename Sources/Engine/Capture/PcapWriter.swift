import CFiles
import CPcap
import SquallCore

/// Streams packets to a pcap file. A frame's timestamp is its time in the run, to the nanosecond.
///
/// It gathers frames itself, since libpcap's two calls of `fwrite` for each cost more than making the frame.
package final class PcapWriter {
    /// Each write but the last is of just this size. The kernel takes a third longer over one that ends within a page.
    private static var blockSize: Int { 256 << 10 }

    private let file: UnsafeMutablePointer<FILE>
    private let medium: CaptureFilter.Medium
    private let captureFilter: CaptureFilter
    private var framer: EthernetFramer = EthernetFramer()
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

    /// Empties the queue, since a packet that stayed in it would have to be copied to be read.
    package func take(_ packets: inout Queue<(time: Instant, packet: Packet)>) {
        guard medium == .ethernet else { return }
        // The largest frame that is made in its place in the block. Any other is made by the filter, and copied.
        let largest = captureFilter.keepsAll ? captureFilter.snapLength : 0
        while !packets.isEmpty {
            let (time, packet) = packets.removeFirst()
            let size = packet.segment.frameSize.bytes
            if size <= largest {
                addFrame(keeping: size, of: size, at: time) { framer.write(packet, to: &$0) }
            } else if captureFilter.passes(packet) {
                addFrame(at: time)
            }
        }
    }

    package func flush() { write(first: block.count) }

    /// The one that the filter has just made.
    private func addFrame(at time: Instant) {
        let frame = captureFilter.frame
        let kept = min(frame.count, captureFilter.snapLength)
        addFrame(keeping: kept, of: frame.count, at: time) { $0.write(frame.span.extracting(first: kept)) }
    }

    private func addFrame(keeping kept: Int, of size: Int, at time: Instant, _ writeKept: (inout ByteWriter) -> Void) {
        let (seconds, nanoseconds) = time.sinceStart.nanoseconds.quotientAndRemainder(dividingBy: 1_000_000_000)
        block.append(atMost: 16 + kept) { output in
            output.write(field: seconds)
            output.write(field: nanoseconds)
            output.write(field: kept)
            output.write(field: size)
            writeKept(&output)
        }
        if block.count >= Self.blockSize { write(first: Self.blockSize) }
    }

    /// What is left begins the next block.
    private func write(first count: Int) {
        let rest = Array(block.slice(count..<block.count))
        squall_reserve_room(file, count)
        _ = block.withContiguousStorageIfAvailable { fwrite($0.baseAddress, 1, count, file) }
        block.removeAll()
        block.append(rest.span)
    }
}

extension ByteWriter {
    /// Four bytes, the lowest first.
    fileprivate mutating func write(field: Int) { write(bigEndian: UInt32(truncatingIfNeeded: field).byteSwapped) }
}
