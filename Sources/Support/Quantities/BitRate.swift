/// The speed of a link.
package struct BitRate: Hashable, Sendable {
    private let nanosecondsPerByte: Double

    package init(bitsPerSecond: Double) { nanosecondsPerByte = 8e9 / bitsPerSecond }

    package static func megabits(_ count: Double) -> BitRate { BitRate(bitsPerSecond: count * 1e6) }

    package var bitsPerSecond: Double { 8e9 / nanosecondsPerByte }

    package func time(toSend size: ByteCount) -> Interval {
        Interval(nanoseconds: Int(min(Double(size.bytes) * nanosecondsPerByte + 0.5, 1e18)))
    }

    package func bytes(sentIn time: Interval) -> ByteCount {
        ByteCount(Int(min(Double(time.nanoseconds) / nanosecondsPerByte + 0.5, 1e18)))
    }
}
