import CPcap
import SquallCore

/// Reads a pcapng file. libpcap refuses one whose interfaces differ, and hides the secrets in it.
final class PcapngReader: FrameReader {
    private enum BlockType: Int {
        case section = 0x0a0d_0d0a
        case interface = 1
        case obsoletePacket = 2
        case simplePacket = 3
        case packet = 6
        case secrets = 10
    }

    private struct Interface {
        let link: LinkType
        /// 0 for no limit.
        let snapLength: Int
        var ticksPerSecond: Int128 = 1_000_000
        var offsetInSeconds: Int128 = 0
    }

    /// No pcap file starts with it.
    static var firstByte: Int32 { 0x0a }
    private static var blockLimit: Int { 128 << 20 }

    private let stream: UnsafeMutablePointer<FILE>
    private let keys: KeyLog
    /// The whole of the last block. Offsets count from its type.
    private var block: Bytes = Bytes()
    private var isBigEndian: Bool = false
    /// Of this section.
    private var interfaces: [Interface] = []
    private var interfacesOfEarlierSections: Int = 0

    /// The secrets in the file go to `keys` as they are met.
    init(_ stream: UnsafeMutablePointer<FILE>, keys: KeyLog) throws(FormatError) {
        self.stream = stream
        self.keys = keys
        guard try readBlockStart(), try type == .section else { throw FormatError("unknown file format") }
        try readRestOfBlock()
        try beginSection()
    }

    deinit { fclose(stream) }

    func next() throws(FormatError) -> CapturedFrame? {
        while try readBlockStart() {
            try readRestOfBlock()
            switch try type {
            case .section: try beginSection()
            case .interface: interfaces.append(try interface())
            case .secrets: try readSecrets()
            case .packet: return try packet(onInterface: number(at: 8))
            case .obsoletePacket: return try packet(onInterface: number(at: 8, size: 2))
            case .simplePacket: return try simplePacket()
            case nil: break
            }
        }
        return nil
    }

    // MARK: Blocks

    /// Nil for a block that says nothing of packets.
    private var type: BlockType? { get throws(FormatError) { BlockType(rawValue: try number(at: 0)) } }

    /// Reads as much as the smallest block has, which holds a section's byte order. False at the end of the file.
    private func readBlockStart() throws(FormatError) -> Bool {
        block.removeAll()
        let count = read(12)
        guard count > 0 || ferror(stream) != 0 else { return false }
        guard count == 12 else { throw shortRead }
        return true
    }

    private func readRestOfBlock() throws(FormatError) {
        if try type == .section {
            isBigEndian = block[8] == 0x1a
            guard try number(at: 8) == 0x1a2b_3c4d else { throw FormatError("a section has no known byte order") }
        }
        let length = try number(at: 4)
        guard (12...Self.blockLimit).contains(length), length.isMultiple(of: 4) else {
            throw FormatError("a block claims a length of \(length) bytes")
        }
        guard read(length - 12) == length - 12 else { throw shortRead }
        guard try number(at: length - 4) == length else { throw FormatError("a block's two lengths differ") }
    }

    private func read(_ count: Int) -> Int {
        guard count > 0 else { return 0 }
        var received = 0
        block.append(atMost: count) { $0.write(count) { received = fread($0, 1, count, stream) } }
        return received
    }

    private var shortRead: FormatError {
        FormatError(ferror(stream) == 0 ? "the file ends within a block" : "the system reports an error of input")
    }

    private func bytes(at offset: Int, count: Int) throws(FormatError) -> Bytes {
        guard offset + count <= block.count else { throw FormatError("a block is shorter than its content") }
        return block.slice(offset..<offset + count)
    }

    /// One of eight bytes is signed.
    private func number(at offset: Int, size: Int = 4) throws(FormatError) -> Int {
        let field = try bytes(at: offset, count: size)
        let number = field.span.number(at: 0, size: size)
        return isBigEndian ? number : Int(bitPattern: UInt(bitPattern: number).byteSwapped >> (64 - 8 * size))
    }

    // MARK: Their content

    private func beginSection() throws(FormatError) {
        let version = try number(at: 12, size: 2)
        guard version == 1 else { throw FormatError("a section is of pcapng version \(version)") }
        interfacesOfEarlierSections += interfaces.count
        interfaces = []
    }

    private func interface() throws(FormatError) -> Interface {
        var interface = Interface(link: LinkType(Int32(try number(at: 8, size: 2))), snapLength: try number(at: 12))
        var option = 16
        while option + 4 < block.count, case let code = try number(at: option, size: 2), code != 0 {
            let size = try number(at: option + 2, size: 2)
            if code == 9 { interface.ticksPerSecond = try Self.ticks(atResolution: number(at: option + 4, size: 1)) }
            if code == 14 { interface.offsetInSeconds = Int128(try number(at: option + 4, size: 8)) }
            option += 4 + (size + 3) / 4 * 4
        }
        return interface
    }

    /// A resolution is a negative power of ten, or of two if its top bit is set.
    private static func ticks(atResolution resolution: Int) throws(FormatError) -> Int128 {
        switch resolution {
        case 0...19: (0..<resolution).reduce(1) { ticks, _ in ticks * 10 }
        case 128...191: 1 << (resolution - 128)
        default: throw FormatError("an interface's timestamps are too fine to hold a second")
        }
    }

    private func readSecrets() throws(FormatError) {
        let isKeyLog = try number(at: 8) == 0x544c_534b
        if isKeyLog { keys.add(try bytes(at: 16, count: number(at: 12))) }
    }

    private func interface(_ index: Int) throws(FormatError) -> Interface {
        guard index < interfaces.count else { throw FormatError("the file does not describe interface \(index)") }
        return interfaces[index]
    }

    private func packet(onInterface index: Int) throws(FormatError) -> CapturedFrame {
        let interface = try interface(index)
        let ticks = try Int128(number(at: 12)) << 32 | Int128(number(at: 16))
        let nanoseconds = ticks * 1_000_000_000 / interface.ticksPerSecond + interface.offsetInSeconds * 1_000_000_000
        let timestamp = Timestamp(nanoseconds, interface: interfacesOfEarlierSections + index)
        let data = try bytes(at: 28, count: number(at: 20))
        return CapturedFrame(data.span, length: try number(at: 24), on: interface.link, at: timestamp)
    }

    private func simplePacket() throws(FormatError) -> CapturedFrame {
        let interface = try interface(0)
        let length = try number(at: 8)
        let data = try bytes(at: 12, count: interface.snapLength == 0 ? length : min(length, interface.snapLength))
        return CapturedFrame(data.span, length: length, on: interface.link, at: nil)
    }
}
