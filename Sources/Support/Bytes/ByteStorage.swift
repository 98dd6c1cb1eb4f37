/// The memory behind ``Bytes``. Its header is its capacity.
@usableFromInline final class ByteStorage: ManagedBuffer<Int, UInt8> {
    @usableFromInline static func make(capacity: Int) -> ByteStorage {
        precondition(capacity <= UInt32.max)
        return unsafeDowncast(create(minimumCapacity: capacity) { _ in capacity }, to: ByteStorage.self)
    }

    @inlinable var start: UnsafeMutablePointer<UInt8> { withUnsafeMutablePointerToElements { $0 } }

    /// How many bytes lie between this address and the end.
    @inlinable func capacity(from address: UnsafePointer<UInt8>) -> Int { UnsafePointer(start) + header - address }
}
