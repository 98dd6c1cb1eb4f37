import SquallCodecs
import SquallCore
import SquallModel
import SquallWeb

/// Finds the messages in the packets of TCP connections.
struct ConnectionReader {
    private final class Connection {
        var conversation: Conversation = Conversation()
        /// The latest messages, by the sequence number that follows each, to tell what a retransmission repeats.
        var recent: [(side: Conversation.Side, end: Int, frame: Int, content: Bytes)] = []
    }

    private static var messagesRemembered: Int { 64 }

    private let wording: Wording
    /// By the key of the flow from the client.
    private var connections: NumberMap<Connection> = NumberMap()

    init(_ wording: Wording) { self.wording = wording }

    /// `frame` is the packet's number in capture.pcap. A message has that of its last packet.
    mutating func read(_ packet: Packet, at time: Instant, frame: Int, see: (Sighting) -> Void) {
        let (flow, segment) = (packet.flow, packet.segment)
        func sight(_ content: Bytes = Bytes(), on flow: Flow, saying text: @escaping () -> String) {
            see(Sighting(content, from: flow.source.node, to: flow.destination.node, at: time, in: .tcp(frame), text))
        }
        if segment.flags == .syn {
            connections.set(Connection(), for: flow.key)
            return sight(on: flow) { "dials" }
        }
        if segment.flags.contains(.reset) { return sight(on: flow) { "resets the connection" } }
        let dialled = connections[flow.key]
        let side: Conversation.Side = dialled == nil ? .server : .client
        guard let connection = dialled ?? connections[flow.reversed.key] else { return }
        guard !segment.isRetransmission else {
            for message in connection.recent.suffix(Self.messagesRemembered)
            where message.side == side && message.end == segment.end {
                sight(message.content, on: flow) { "repeats #\(message.frame)" }
            }
            return
        }
        connection.conversation.append(segment.payload, from: side)
        while let (speaker, utterance) = connection.conversation.next() {
            let message = WireMessage(utterance, or: segment.payload, from: flow.source.node, at: time)
            var content = message.content
            if case .request(let request) = utterance { content = "\(content) \(request.body.percentDecoded())" }
            if connection.recent.count == 2 * Self.messagesRemembered {
                connection.recent.removeFirst(Self.messagesRemembered)
            }
            connection.recent.append((speaker, segment.end, frame, content))
            sight(content, on: speaker == side ? flow : flow.reversed) { [wording] in wording.text(of: message) }
        }
        if segment.flags.contains(.fin) { sight(on: flow) { "closes the connection" } }
    }
}
