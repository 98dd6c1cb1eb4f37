import CPcap
import SquallCore

/// Streams packets to a pcap file through libpcap. A frame's timestamp is its time in the run, to the nanosecond.
package final class PcapWriter {
    package enum Medium {
        case ethernet, radio
    }

    private let medium: Medium
    private let handle: OpaquePointer
    private let dumper: OpaquePointer
    private var frame: [UInt8] = []

    /// The file stays the caller's to flush, check and close. Nil if the file's header cannot be written.
    package init?(_ file: UnsafeMutablePointer<FILE>, of medium: Medium) {
        let type = medium == .radio ? DLT_BLUETOOTH_LE_LL_WITH_PHDR : DLT_EN10MB
        guard let handle = pcap_open_dead_with_tstamp_precision(type, 65_535, UInt32(PCAP_TSTAMP_PRECISION_NANO))
        else { return nil }
        guard let dumper = pcap_dump_fopen(handle, file) else {
            pcap_close(handle)
            return nil
        }
        self.medium = medium
        self.handle = handle
        self.dumper = dumper
    }

    deinit { pcap_close(handle) }

    /// Passes over a record that is no packet of its medium.
    package func write(_ record: Record) {
        switch (record.body, medium) {
        case (.packet(let packet), .ethernet): EthernetFrame.write(packet, to: &frame)
        case (.radioPacket(let packet), .radio): LinkLayerFrame.write(packet, to: &frame)
        default: return
        }
        let (seconds, nanoseconds) = record.time.sinceStart.nanoseconds.quotientAndRemainder(dividingBy: 1_000_000_000)
        var header = pcap_pkthdr(
            ts: timeval(tv_sec: seconds, tv_usec: .init(nanoseconds)), caplen: UInt32(frame.count),
            len: UInt32(frame.count))
        pcap_dump(UnsafeMutablePointer(dumper), &header, frame)
    }
}
