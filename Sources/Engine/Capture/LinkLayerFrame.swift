import SquallCore

/// A Bluetooth LE packet as link type 256 has it: a pseudo-header, the access address, the PDU and its CRC.
package enum LinkLayerFrame {
    package static func write(_ packet: RadioPacket, to frame: inout [UInt8]) {
        frame.removeAll(keepingCapacity: true)
        let signal = Int(max(-127, min(0, packet.signal ?? 0)).rounded())
        frame += [frequencySlot(of: packet.channel), UInt8(truncatingIfNeeded: signal), 0, 0]
        frame.append(littleEndian: packet.access.address, count: 4)
        frame.append(littleEndian: flags(of: packet), count: 2)
        frame.append(littleEndian: packet.access.address, count: 4)
        let start = frame.count
        frame += [packet.header, UInt8(packet.payload.count)]
        frame.append(packet.payload)
        frame.append(littleEndian: crc(of: frame[start...], seed: packet.access.crcSeed), count: 3)
    }

    /// The link layer's CRC-24. Bits go on the air lowest first, so the register and the polynomial are mirrored.
    package static func crc(of bytes: some Sequence<UInt8>, seed: UInt32) -> UInt32 {
        var register = (0..<24).reduce(UInt32(0)) { $0 << 1 | seed >> $1 & 1 }
        for byte in bytes {
            register ^= UInt32(byte)
            for _ in 0..<8 { register = register >> 1 ^ (register & 1) * 0xda_6000 }
        }
        return register
    }

    /// The advertising channels lie at both ends of the band, and in between.
    private static func frequencySlot(of channel: Int) -> UInt8 {
        UInt8(channel >= 37 ? [0, 12, 39][channel - 37] : channel + (channel <= 10 ? 1 : 2))
    }

    private static func flags(of packet: RadioPacket) -> Int {
        let (dewhitened, hasSignal, hasAddress, hasGoodCRC) = (0x0001, 0x0002, 0x0010, 0x0c00)
        let common = dewhitened | hasAddress | (packet.signal == nil ? 0 : hasSignal)
        // Wireshark checks only the CRCs of advertising itself, and makes a note of any other that is not vouched for.
        return switch packet.kind {
        case .advertising: common
        case .fromCentral: common | hasGoodCRC | 2 << 7
        case .fromPeripheral: common | hasGoodCRC | 3 << 7
        }
    }
}
