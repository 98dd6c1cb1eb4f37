import CPcap
import SquallCore
import SquallModel

/// Turns records into the frames that a capture is to hold: those that pass its filter, cut to its length.
package final class CaptureFilter {
    package enum Medium: Int {
        case ethernet, radio

        var linkType: Int32 { self == .radio ? DLT_BLUETOOTH_LE_LL_WITH_PHDR : DLT_EN10MB }
    }

    package struct BadFilter: Error {
        package let reason: String
    }

    package let snapLength: Int
    /// The whole of the last frame.
    private(set) var frame: Bytes = Bytes()
    private var framer: EthernetFramer = EthernetFramer()
    private var program: bpf_program?

    /// `filter` is in the language of tcpdump, and applies to Ethernet only.
    package init(filter: String?, snapLength: Int?) throws(BadFilter) {
        self.snapLength = snapLength ?? 65_535
        guard let filter else { return }
        let handle = squall_libpcap().pcap_open_dead(DLT_EN10MB, 65_535)
        defer { squall_libpcap().pcap_close(handle) }
        var compiled = bpf_program()
        guard squall_libpcap().pcap_compile(handle, &compiled, filter, 1, PCAP_NETMASK_UNKNOWN) == 0 else {
            throw BadFilter(reason: squall_libpcap().pcap_geterr(handle).map { String(cString: $0) } ?? "")
        }
        program = compiled
    }

    deinit { if var program { squall_libpcap().pcap_freecode(&program) } }

    var keepsAll: Bool { program == nil }

    /// Nil for a record that is no packet, or that the filter leaves out.
    func sift(_ record: Record) -> Medium? {
        switch record.body {
        case .radioPacket(let packet):
            var bytes: [UInt8] = []
            LinkLayerFrame.write(packet, to: &bytes)
            frame = Bytes(bytes)
            return .radio
        case .packet(let packet):
            return passes(PacketHeaders(packet.segment, between: packet.addresses), packet.segment.payload)
                ? .ethernet : nil
        default:
            return nil
        }
    }

    func passes(_ packet: PacketHeaders, _ payload: Bytes) -> Bool {
        frame.removeAll()
        frame.append(atMost: Int(packet.frameSize)) { framer.write(packet, payload, to: &$0) }
        guard var program else { return true }
        let frame = frame
        var header = pcap_pkthdr(ts: timeval(), caplen: UInt32(frame.count), len: UInt32(frame.count))
        return frame.span.withUnsafeBufferPointer {
            squall_libpcap().pcap_offline_filter(&program, &header, $0.baseAddress)
        } != 0
    }
}
