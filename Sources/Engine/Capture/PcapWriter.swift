import CPcap
import SquallCore

/// Streams packets to a pcap file through libpcap. A frame's timestamp is its time in the run, to the nanosecond.
package final class PcapWriter {
    private let medium: Sieve.Medium
    private let sieve: Sieve
    private let handle: OpaquePointer
    private let dumper: OpaquePointer

    /// The file stays the caller's to flush, check and close. Nil if the file's header cannot be written.
    package init?(_ file: UnsafeMutablePointer<FILE>, of medium: Sieve.Medium, _ sieve: Sieve) {
        let precision = UInt32(PCAP_TSTAMP_PRECISION_NANO)
        guard let handle = pcap_open_dead_with_tstamp_precision(medium.linkType, Int32(sieve.snapLength), precision)
        else { return nil }
        guard let dumper = pcap_dump_fopen(handle, file) else {
            pcap_close(handle)
            return nil
        }
        (self.medium, self.sieve, self.handle, self.dumper) = (medium, sieve, handle, dumper)
    }

    deinit { pcap_close(handle) }

    /// Passes over a record that is no packet of its medium.
    package func write(_ record: Record) {
        switch (record.body, medium) {
        case (.packet, .ethernet), (.radioPacket, .radio): guard sieve.sift(record) != nil else { return }
        default: return
        }
        let (seconds, nanoseconds) = record.time.sinceStart.nanoseconds.quotientAndRemainder(dividingBy: 1_000_000_000)
        var header = pcap_pkthdr(
            ts: timeval(tv_sec: seconds, tv_usec: .init(nanoseconds)),
            caplen: UInt32(min(sieve.frame.count, sieve.snapLength)),
            len: UInt32(sieve.frame.count))
        pcap_dump(UnsafeMutablePointer(dumper), &header, sieve.frame)
    }
}
