import SquallCore

/// What work costs a node.
package struct CPU: Sendable {
    package var cores: Int = 1
    package var perMessage: Interval = .zero
    package var perSend: Interval = .zero
    package var perAccept: Interval = .zero
    /// For one TLS handshake.
    package var perHandshake: Interval = .zero
    /// For each byte that is read or written. It is no `Interval`, since it is often a fraction of a nanosecond.
    package var secondsPerByte: Double = 0

    package init() {}

    package var takesTime: Bool { max(perMessage, perSend, perAccept, perHandshake) > .zero || secondsPerByte > 0 }

    package func timeToHandle(messages count: Int) -> Interval { Interval(seconds: perMessage.seconds * Double(count)) }

    package func timeToCopy(_ byteCount: Int) -> Interval { Interval(seconds: secondsPerByte * Double(byteCount)) }

    package func timeToWrite(_ byteCount: Int) -> Interval { perSend + timeToCopy(byteCount) }
}
