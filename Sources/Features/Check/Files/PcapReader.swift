import CPcap
import SquallCore

/// Reads a pcap file through libpcap.
final class PcapReader: FrameReader {
    private let handle: OpaquePointer
    private let link: LinkType

    init(_ stream: UnsafeMutablePointer<FILE>) throws(FormatError) {
        var message = [CChar](repeating: 0, count: Int(PCAP_ERRBUF_SIZE))
        let precision = UInt32(PCAP_TSTAMP_PRECISION_NANO)
        guard let handle = squall_libpcap().pcap_fopen_offline_with_tstamp_precision(stream, precision, &message) else {
            fclose(stream)
            throw FormatError(String(decoding: message.prefix { $0 != 0 }.map(UInt8.init(bitPattern:)), as: UTF8.self))
        }
        self.handle = handle
        link = LinkType(squall_libpcap().pcap_datalink(handle))
    }

    deinit { squall_libpcap().pcap_close(handle) }

    func next() throws(FormatError) -> CapturedFrame? {
        var header: UnsafeMutablePointer<pcap_pkthdr>?
        var data: UnsafePointer<UInt8>?
        let status = squall_libpcap().pcap_next_ex(handle, &header, &data)
        guard status != PCAP_ERROR_BREAK else { return nil }
        guard status == 1, let header = header?.pointee else {
            throw FormatError(squall_libpcap().pcap_geterr(handle).map { String(cString: $0) } ?? "")
        }
        // libpcap reads a time after 2038 as negative, and was asked for nanoseconds in `tv_usec`.
        let nanoseconds =
            Int128(UInt32(truncatingIfNeeded: header.ts.tv_sec)) * 1_000_000_000 + Int128(header.ts.tv_usec)
        let bytes = UnsafeBufferPointer(start: data, count: Int(header.caplen))
        return CapturedFrame(bytes.span, length: Int(header.len), on: link, at: Timestamp(nanoseconds, interface: 0))
    }
}
