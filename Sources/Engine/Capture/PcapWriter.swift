import CFiles
import CPcap
import SquallCore
import SquallModel

/// Streams packets to a pcap file. A frame's timestamp is its time in the run, to the nanosecond.
///
/// It gathers frames itself, since libpcap's two calls of `fwrite` for each cost more than making the frame.
package final class PcapWriter {
    /// Each write but the last is of just this size. The kernel takes a third longer over one that ends within a page.
    private static var blockSize: Int { 256 << 10 }
    private static var blocksReserved: Int { 16 }
    /// More than one frame takes, with its header.
    private static var frameRoom: Int { 65 << 10 }

    private let file: UnsafeMutablePointer<FILE>
    private let medium: CaptureFilter.Medium
    private let captureFilter: CaptureFilter
    private let largestUnfiltered: Int
    private var framer: EthernetFramer = EthernetFramer()
    private var block: Bytes = Bytes(capacity: blockSize + frameRoom)
    private var blocksWritten: Int = 0

    /// The file stays the caller's to flush, check and close, after ``flush()``.
    package init(_ file: UnsafeMutablePointer<FILE>, of medium: CaptureFilter.Medium, _ captureFilter: CaptureFilter) {
        (self.file, self.medium, self.captureFilter) = (file, medium, captureFilter)
        largestUnfiltered = captureFilter.keepsAll ? captureFilter.snapLength : 0
        // The mark of nanoseconds, version 2.4, and two fields that are no longer used.
        let header: [Int] = [0xa1b2_3c4d, 4 << 16 | 2, 0, 0, captureFilter.snapLength, Int(medium.linkType)]
        block.append(atMost: 4 * header.count) { for number in header { $0.write(field: number) } }
    }

    /// Passes over a record that is no packet of its medium.
    package func write(_ record: Record) {
        switch (record.body, medium) {
        case (.packet, .ethernet), (.radioPacket, .radio):
            guard captureFilter.sift(record) != nil else { return }
            block.append(atMost: Self.frameRoom) { _ = writeFilteredFrame(at: record.time, to: &$0) }
            if block.count >= Self.blockSize { writeBlock() }
        default: break
        }
    }

    /// Empties the queue, unless the capture is of the radio.
    package func take(_ packets: inout PacketQueue) {
        while medium == .ethernet, !packets.isEmpty {
            var room = Self.blockSize - block.count
            block.append(atMost: room + Self.frameRoom) { output in
                while room > 0, !packets.isEmpty { room -= writeFirst(of: &packets, to: &output) }
            }
            if room <= 0 { writeBlock() }
        }
    }

    package func flush() {
        write(first: block.count)
        squall_release_room(file)
    }

    // Each of these returns how many bytes it has written.

    /// A frame that is surely kept whole is made in its place. Any other is made by the filter, and copied.
    private func writeFirst(of packets: inout PacketQueue, to output: inout ByteWriter) -> Int {
        let (time, packet) = packets.removeFirst()
        let size = Int(packet.frameSize)
        guard size <= largestUnfiltered else {
            return captureFilter.passes(packet, packets.payload) ? writeFilteredFrame(at: time, to: &output) : 0
        }
        let headerSize = Self.writeHeader(keeping: size, of: size, at: time, to: &output)
        framer.write(packet, packets.payload, to: &output)
        return headerSize + size
    }

    /// The one that the filter has just made.
    private func writeFilteredFrame(at time: Instant, to output: inout ByteWriter) -> Int {
        let frame = captureFilter.frame
        let kept = min(frame.count, captureFilter.snapLength)
        let headerSize = Self.writeHeader(keeping: kept, of: frame.count, at: time, to: &output)
        output.write(frame.span.extracting(first: kept))
        return headerSize + kept
    }

    private static func writeHeader(keeping kept: Int, of size: Int, at time: Instant, to output: inout ByteWriter)
        -> Int
    {
        let (seconds, nanoseconds) = time.sinceStart.nanoseconds.quotientAndRemainder(dividingBy: 1_000_000_000)
        output.write(field: seconds)
        output.write(field: nanoseconds)
        output.write(field: kept)
        output.write(field: size)
        return 16
    }

    private func writeBlock() {
        if blocksWritten.isMultiple(of: Self.blocksReserved) {
            squall_reserve_room(file, Self.blocksReserved * Self.blockSize)
        }
        write(first: Self.blockSize)
        blocksWritten += 1
    }

    /// What is left begins the next block.
    private func write(first count: Int) {
        let rest = Array(block.slice(count..<block.count))
        _ = block.withContiguousStorageIfAvailable { fwrite($0.baseAddress, 1, count, file) }
        block.removeAll()
        block.append(rest.span)
    }
}

extension ByteWriter {
    /// Four bytes, the lowest first.
    fileprivate mutating func write(field: Int) { write(bigEndian: UInt32(truncatingIfNeeded: field).byteSwapped) }
}
