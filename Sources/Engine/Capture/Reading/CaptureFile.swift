import CPcap
import CUnzip
import SquallCore

/// A pcap or pcapng file, plain or gzipped, that is read once from its start.
package final class CaptureFile {
    package struct Damage: Error {
        package let reason: String
    }

    /// The number of the frame that was read last, counting from 1.
    package private(set) var frame: Int = 0
    /// Since the first frame. It never goes back, and no two frames share one.
    package private(set) var time: Instant = .start
    /// How many frames the snap length has cut.
    package private(set) var shortFrames: Int = 0
    /// How far a frame's time may lie before an earlier frame's, as between the queues of a card.
    private static var disorder: Interval { .seconds(1) }
    private let handle: OpaquePointer
    private let link: LinkType
    private var origin: Int?

    /// Takes the descriptor over. `name` is for errors.
    package init(_ descriptor: Int32, named name: String) throws(FileError) {
        var message = [CChar](repeating: 0, count: Int(PCAP_ERRBUF_SIZE))
        guard let file = squall_open_unzipped(descriptor) else {
            throw FileError(cannot: "read", name, because: "there is no memory")
        }
        guard let handle = pcap_fopen_offline_with_tstamp_precision(file, UInt32(PCAP_TSTAMP_PRECISION_NANO), &message)
        else {
            fclose(file)
            let reason = String(decoding: message.prefix { $0 != 0 }.map(UInt8.init(bitPattern:)), as: UTF8.self)
            throw FileError(cannot: "read", name, because: "it is no pcap or pcapng file (\(reason))")
        }
        guard let link = LinkType(pcap_datalink(handle)) else {
            let type = pcap_datalink_val_to_name(pcap_datalink(handle)).map { String(cString: $0) } ?? "unknown"
            pcap_close(handle)
            throw FileError(
                cannot: "read", name,
                because: "its link type is \(type); capture on Ethernet, loopback, 'any' or raw IP")
        }
        (self.handle, self.link) = (handle, link)
    }

    deinit { pcap_close(handle) }

    /// The next TCP segment. Nil at the end of the file.
    package func next() throws(Damage) -> CapturedSegment? {
        var header: UnsafeMutablePointer<pcap_pkthdr>?
        var data: UnsafePointer<UInt8>?
        while true {
            let status = pcap_next_ex(handle, &header, &data)
            guard status != PCAP_ERROR_BREAK else { return nil }
            guard status == 1, let header = header?.pointee else {
                throw damage(
                    squall_unzip_was_corrupt()
                        ? "its gzip data is cut short or corrupt" : String(cString: pcap_geterr(handle)))
            }
            time = try time(of: header.ts)
            frame += 1
            if header.caplen < header.len { shortFrames += 1 }
            let bytes = UnsafeBufferPointer(start: data, count: Int(header.caplen))
            if let segment = CapturedSegment(bytes.span, of: Int(header.len), on: link) { return segment }
        }
    }

    /// Deadlines cannot be judged by a clock that jumps. `stamp` has nanoseconds in the place of microseconds.
    private func time(of stamp: timeval) throws(Damage) -> Instant {
        let nanoseconds = min(max(stamp.tv_sec, 0), 1 << 32) * 1_000_000_000 + min(max(Int(stamp.tv_usec), 0), 1 << 30)
        guard let origin else {
            origin = nanoseconds
            return .start
        }
        let elapsed = Interval(nanoseconds: nanoseconds - origin)
        guard elapsed < .longest else { throw damage("it comes more than ten years after the first") }
        guard time - .start <= elapsed + Self.disorder else {
            throw damage("its time goes back by \(time - .start - elapsed); sort the file with reordercap")
        }
        return max(Instant(elapsed), time.next)
    }

    private func damage(_ reason: String) -> Damage { Damage(reason: "frame \(frame + 1) cannot be read: \(reason)") }
}
