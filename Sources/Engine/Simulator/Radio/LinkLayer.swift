import SquallCore
import SquallModel

/// Both ends of one connection's link layer: what each has to send, and its one-bit sequence numbers.
struct LinkLayer {
    enum Side {
        case central, peripheral

        var other: Side { self == .central ? .peripheral : .central }
    }

    struct PDU {
        /// The raw values are the header's LLID.
        enum Kind: UInt8 {
            case continuation = 1
            case start, control
        }

        /// What is complete once it has arrived.
        enum Outcome {
            case nothing, setup, termination
            case message(Bytes)
        }

        var kind: Kind = .continuation
        var payload: Bytes = Bytes()
        var outcome: Outcome = .nothing
    }

    struct Packet {
        let sender: Side
        let pdu: PDU
        let number: Bool
        let expected: Bool
        let hasMore: Bool
        let isRepeat: Bool

        var header: UInt8 { pdu.kind.rawValue | (expected ? 4 : 0) | (number ? 8 : 0) | (hasMore ? 16 : 0) }
    }

    private struct End {
        var queue: Fifo<PDU> = Fifo()
        var unacknowledged: PDU?
        var number: Bool = false
        var expected: Bool = false

        var nextSize: Int {
            (unacknowledged?.payload.isEmpty == false ? unacknowledged : queue.first)?.payload.count ?? 0
        }
        var hasWork: Bool { !queue.isEmpty || unacknowledged?.payload.isEmpty == false }
    }

    private var central: End = End()
    private var peripheral: End = End()

    private subscript(side: Side) -> End {
        _read { if side == .central { yield central } else { yield peripheral } }
        _modify { if side == .central { yield &central } else { yield &peripheral } }
    }

    /// Without any, the ends exchange only empty packets, which are not simulated.
    var hasWork: Bool { central.hasWork || peripheral.hasWork }

    /// How long the next packet and its answer are likely to take.
    var nextExchange: Interval {
        Bluetooth.airtime(ofPayload: central.nextSize) + Bluetooth.airtime(ofPayload: peripheral.nextSize) + Bluetooth
            .gap * 2
    }

    mutating func add(_ pdus: [PDU], to side: Side) { for pdu in pdus { self[side].queue.append(pdu) } }

    mutating func discardQueue(of side: Side) { self[side].queue = Fifo() }

    mutating func nextPacket(from side: Side) -> Packet {
        let isRepeat = self[side].unacknowledged?.payload.isEmpty == false
        let pdu = self[side].unacknowledged ?? self[side].queue.popFirst() ?? PDU()
        self[side].unacknowledged = pdu
        return Packet(
            sender: side, pdu: pdu, number: self[side].number, expected: self[side].expected,
            hasMore: !self[side].queue.isEmpty, isRepeat: isRepeat)
    }

    /// Returns what the packet acknowledges, and what it brings if that is new.
    mutating func receive(_ packet: Packet) -> (acknowledged: PDU?, new: PDU?) {
        let side = packet.sender.other
        let (acknowledges, isNew) = (packet.expected != self[side].number, packet.number == self[side].expected)
        if acknowledges { self[side].number.toggle() }
        if isNew { self[side].expected.toggle() }
        return (acknowledges ? self[side].unacknowledged.take() : nil, isNew ? packet.pdu : nil)
    }
}
