/// Interpolation joins bytes as they are, without a detour through `String` that would mend invalid UTF-8.
extension Bytes: ExpressibleByStringInterpolation {
    public struct StringInterpolation: StringInterpolationProtocol {
        fileprivate var bytes: Bytes

        public init(literalCapacity: Int, interpolationCount: Int) {
            bytes = Bytes(capacity: literalCapacity + 32 * interpolationCount)
        }

        @inline(__always) public mutating func appendLiteral(_ text: StaticString) {
            if text.utf8CodeUnitCount > 0 { bytes.append(atMost: text.utf8CodeUnitCount) { $0.write(text) } }
        }
        public mutating func appendInterpolation(_ text: String) { bytes.append(text: text) }
        public mutating func appendInterpolation(_ number: Int) { bytes.append(decimal: number) }
        public mutating func appendInterpolation(_ other: Bytes) { bytes.append(other.span) }
    }

    /// Allocates nothing, unless the literal is in a library that was loaded far away.
    @inlinable @inline(__always) public init(stringLiteral text: StaticString) {
        let distance = UInt(bitPattern: text.utf8Start) &- ByteStorage.literalBase
        if distance <= UInt(UInt32.max) - UInt(text.utf8CodeUnitCount) {
            self.init()
            (offset, length) = (UInt32(truncatingIfNeeded: distance), UInt32(text.utf8CodeUnitCount))
        } else {
            self.init(copying: text)
        }
    }

    @usableFromInline @inline(never) init(copying text: StaticString) {
        self.init(capacity: text.utf8CodeUnitCount) { $0.write(text) }
    }

    public init(stringInterpolation: StringInterpolation) { self = stringInterpolation.bytes }
}
