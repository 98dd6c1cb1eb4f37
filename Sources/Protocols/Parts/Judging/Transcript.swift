import SquallCore

/// The last few messages, to show with a violation.
struct Transcript {
    private var ring: InlineArray<4, WireMessage?> = InlineArray(repeating: nil)
    private var next: UInt8 = 0

    var last: WireMessage? { ring[Int(next &- 1) & 3] }

    /// Oldest first.
    var messages: [WireMessage] { ring.indices.compactMap { ring[(Int(next) + $0) & 3] } }

    @inline(__always) mutating func append(_ message: consuming WireMessage) {
        ring[Int(next) & 3] = message
        next &+= 1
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
