import SquallCodecs
import SquallCore
import SquallModel
import SquallWeb

/// Finds the messages in a run's packets, and numbers the packets as its captures do.
struct MessageFinder {
    struct Sighting {
        let sender: NodeID
        let receiver: NodeID
        /// Of a message's last packet in capture.pcap, or of its first in radio.pcap. The ideal radio has none.
        let frame: String
        let text: String
        /// Unmasked.
        var content: Bytes = Bytes()
    }

    private struct Connection {
        var conversation: Conversation = Conversation()
        /// The latest messages, by the sequence number that follows each, to tell what a retransmission repeats.
        var recent: [(side: Conversation.Side, end: Int, frame: Int, content: Bytes)] = []
    }

    private let hasRadioFrames: Bool
    private let secrets: Secrets
    private var frame: Int = 0
    private var radioFrame: Int = 0
    /// By the flow from the client.
    private var connections: [Flow: Connection] = [:]
    /// What each node has handed to its radio, and has not yet gone on the air.
    private var queued: [NodeID: [(receiver: NodeID, message: Bytes)]] = [:]

    init(_ plan: Plan) {
        hasRadioFrames = plan.topology.world?.bluetooth != nil
        secrets = plan.secrets
    }

    mutating func add(_ record: Record, follows: (NodeID, NodeID) -> Bool) -> [Sighting] {
        switch record.body {
        case .packet(let packet):
            frame += 1
            return follows(packet.flow.source.node, packet.flow.destination.node) ? read(packet, at: record.time) : []
        case .transmission(let link, let message) where follows(record.node, link.peer):
            guard hasRadioFrames else { return [sighting(message, from: record, to: link.peer, frame: "")] }
            queued[record.node] = (queued[record.node] ?? []).suffix(255) + [(link.peer, message)]
            return []
        case .radioPacket(let packet):
            radioFrame += 1
            // The smallest packet has room for 20 bytes of a message.
            let index = queued[record.node]?.firstIndex {
                packet.payload.split(at: $0.message.slice(0..<min($0.message.count, 16))) != nil
            }
            guard let index, let (receiver, message) = queued[record.node]?.remove(at: index) else { return [] }
            return [sighting(message, from: record, to: receiver, frame: "radio #\(radioFrame)")]
        default:
            return []
        }
    }

    private func sighting(_ message: Bytes, from record: Record, to receiver: NodeID, frame: String) -> Sighting {
        let text = secrets.masking(WireMessage(.binary, message, from: record.node, at: record.time)).text
        return Sighting(sender: record.node, receiver: receiver, frame: frame, text: text, content: message)
    }

    private mutating func read(_ packet: Packet, at time: Instant) -> [Sighting] {
        let (flow, segment) = (packet.flow, packet.segment)
        func sighting(
            _ text: String, _ content: Bytes = Bytes(), by side: Conversation.Side? = nil, own: Conversation.Side? = nil
        ) -> Sighting {
            let flow = side == own ? flow : flow.reversed
            return Sighting(
                sender: flow.source.node, receiver: flow.destination.node, frame: "#\(frame)", text: text,
                content: content)
        }
        if segment.flags == .syn {
            connections[flow] = Connection()
            return [sighting("dials")]
        }
        if segment.flags.contains(.reset) { return [sighting("resets the connection")] }
        let (key, side) = connections[flow] == nil ? (flow.reversed, Conversation.Side.server) : (flow, .client)
        guard var connection = connections.removeValue(forKey: key) else { return [] }
        defer { connections[key] = connection }
        guard !segment.isRetransmission else {
            return connection.recent.filter { $0.side == side && $0.end == segment.end }.map {
                sighting("repeats #\($0.frame)", $0.content)
            }
        }
        var found: [Sighting] = []
        connection.conversation.append(segment.payload, from: side)
        while let (speaker, utterance) = connection.conversation.next() {
            let message = WireMessage(utterance, or: segment.payload, from: flow.source.node, at: time)
            var content = message.content
            if case .request(let request) = utterance { content = "\(content) \(request.body.percentDecoded())" }
            connection.recent = connection.recent.suffix(63) + [(speaker, segment.end, frame, content)]
            found.append(sighting(secrets.masking(message).text, content, by: speaker, own: side))
        }
        return found + (segment.flags.contains(.fin) ? [sighting("closes the connection")] : [])
    }
}
