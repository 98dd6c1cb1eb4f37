import SquallCore
import SquallModel

/// Finds the messages that radios send, and the packets of radio.pcap that they begin in.
struct RadioReader {
    private static var messagesRemembered: Int { 256 }

    /// The ideal radio has none.
    private let hasPackets: Bool
    private let wording: Wording
    /// What each node has handed to its radio, and has not yet gone on the air.
    private var queued: NumberMap<[(receiver: NodeID, message: Bytes)]> = NumberMap()

    init(_ plan: Plan) {
        hasPackets = plan.topology.world?.bluetooth != nil
        wording = Wording(plan)
    }

    mutating func add(_ message: Bytes, from sender: NodeID, to receiver: NodeID, at time: Instant) -> Sighting? {
        guard hasPackets else { return sighting(of: message, from: sender, to: receiver, at: time, in: nil) }
        queued.update(sender.index, default: []) { messages in
            if messages.count == Self.messagesRemembered { messages.removeFirst() }
            messages.append((receiver, message))
        }
        return nil
    }

    mutating func add(_ packet: RadioPacket, from sender: NodeID, at time: Instant, frame: Int) -> Sighting? {
        // The smallest packet has room for 20 bytes of a message.
        let index = queued[sender.index]?.firstIndex {
            packet.payload.split(at: $0.message.slice(0..<min($0.message.count, 16))) != nil
        }
        guard let index, let (receiver, message) = queued.update(sender.index, { $0.remove(at: index) }) else {
            return nil
        }
        return sighting(of: message, from: sender, to: receiver, at: time, in: .radio(frame))
    }

    private func sighting(
        of message: Bytes, from sender: NodeID, to receiver: NodeID, at time: Instant, in frame: Happening.Frame?
    ) -> Sighting {
        Sighting(message, from: sender, to: receiver, at: time, in: frame) { [wording] in
            wording.text(of: WireMessage(.binary, message, from: sender, at: time))
        }
    }
}
