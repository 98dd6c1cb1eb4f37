/// Interpolation joins bytes as they are, without a detour through `String` that would mend invalid UTF-8.
extension Bytes: ExpressibleByStringInterpolation {
    public struct StringInterpolation: StringInterpolationProtocol {
        package var bytes: Bytes

        public init(literalCapacity: Int, interpolationCount: Int) {
            bytes = Bytes(capacity: literalCapacity + 32 * interpolationCount)
        }

        @inline(__always) public mutating func appendLiteral(_ text: StaticString) {
            if text.utf8CodeUnitCount > 0 { bytes.append(atMost: text.utf8CodeUnitCount) { $0.write(text) } }
        }
        /// Adds it as UTF-8.
        public mutating func appendInterpolation(_ text: String) { bytes.append(text: text) }
        /// Adds its decimal digits.
        public mutating func appendInterpolation(_ number: Int) { bytes.append(decimal: number) }
        /// Adds them as they are.
        public mutating func appendInterpolation(_ other: Bytes) { bytes.append(other.span) }
    }

    /// Allocates nothing, since a literal lasts as long as the program.
    @inlinable public init(stringLiteral text: StaticString) {
        start = text.utf8Start
        length = UInt32(truncatingIfNeeded: text.utf8CodeUnitCount)
    }

    public init(stringInterpolation: StringInterpolation) { self = stringInterpolation.bytes }
}
