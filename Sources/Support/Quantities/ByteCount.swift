/// A size in bytes.
public struct ByteCount: Hashable, Sendable, CustomStringConvertible {
    /// It may be negative.
    public var bytes: Int

    /// So many bytes.
    @inlinable public init(_ bytes: Int) { self.bytes = bytes }

    @inlinable package static func kibibytes(_ count: Int) -> ByteCount { ByteCount(count << 10) }
    @inlinable package static func mebibytes(_ count: Int) -> ByteCount { ByteCount(count << 20) }

    public var description: String {
        for (unit, size) in [("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)] where bytes >= size {
            return (Double(bytes) / Double(size)).text(decimals: 2) + unit
        }
        return "\(bytes)B"
    }
}
