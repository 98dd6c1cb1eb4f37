/// Interpolation joins bytes as they are, without a detour through `String` that would mend invalid UTF-8.
extension Bytes: ExpressibleByStringInterpolation {
    public struct StringInterpolation: StringInterpolationProtocol {
        fileprivate var bytes: [UInt8]

        public init(literalCapacity: Int, interpolationCount: Int) {
            bytes = [UInt8](capacity: literalCapacity + 32 * interpolationCount)
        }

        public mutating func appendLiteral(_ text: String) { bytes.append(text: text) }
        public mutating func appendInterpolation(_ text: String) { bytes.append(text: text) }
        public mutating func appendInterpolation(_ number: Int) { bytes.append(text: String(number)) }
        public mutating func appendInterpolation(_ other: Bytes) { bytes.append(other) }
    }

    public init(stringLiteral text: String) { self.init(text) }

    public init(stringInterpolation: StringInterpolation) { self.init(stringInterpolation.bytes) }
}
