/// A packet of the Bluetooth LE link layer, as it goes on the air.
@usableFromInline package struct RadioPacket: Sendable {
    package enum Kind: Sendable {
        case advertising, fromCentral, fromPeripheral
    }

    /// What tells one connection's packets from all others, and what their CRCs start from.
    package struct Access: Sendable {
        package let address: UInt32
        package let crcSeed: UInt32

        package static var advertising: Access { Access(address: 0x8e89_bed6, crcSeed: 0x55_5555) }

        package init(address: UInt32, crcSeed: UInt32) { (self.address, self.crcSeed) = (address, crcSeed) }
    }

    package let kind: Kind
    package let access: Access
    /// Its index: 37 to 39 are for advertising.
    package let channel: Int
    /// In dBm, at the node that it is for. Nil where a trace stands in for geometry.
    package let signal: Double?
    /// The first byte of its header. The second is the length of the payload.
    package let header: UInt8
    package let payload: Bytes

    package init(_ kind: Kind, _ access: Access, channel: Int, signal: Double?, header: UInt8, payload: Bytes) {
        (self.kind, self.access, self.channel) = (kind, access, channel)
        (self.signal, self.header, self.payload) = (signal, header, payload)
    }
}
