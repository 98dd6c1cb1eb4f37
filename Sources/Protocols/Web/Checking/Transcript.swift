import SquallCore

/// The last few messages, to show with a violation.
struct Transcript {
    private var ring: InlineArray<4, WireMessage> = InlineArray(
        repeating: WireMessage(.bytes, Bytes(), from: NodeID(0), at: .never))
    private var count: Int = 0

    var last: WireMessage? { count == 0 ? nil : ring[(count - 1) % ring.count] }

    /// Oldest first.
    var messages: [WireMessage] { (max(count - ring.count, 0)..<count).map { ring[$0 % ring.count] } }

    mutating func append(_ message: consuming WireMessage) {
        ring[count & (ring.count &- 1)] = message
        count &+= 1
    }

    /// With what gave rise to them in front, unless they still hold it.
    func messages(after cause: WireMessage?) -> [WireMessage] {
        let messages = messages
        guard let cause, !messages.contains(where: { $0.time == cause.time && $0.text == cause.text }) else {
            return messages
        }
        return cause.time <= messages.first?.time ?? .never ? [cause] + messages : messages + [cause]
    }
}
