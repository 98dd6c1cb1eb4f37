import SquallCore

/// Where an array's elements lay when it last grew. Asking the array would wait for the very memory that is to be fetched.
struct BufferAddress {
    private var start: UnsafeRawPointer?

    init() {}

    init<Element>(of array: [Element]) { start = array.withUnsafeBufferPointer { UnsafeRawPointer($0.baseAddress) } }

    /// It is never read, so it does no harm once they have moved.
    func prefetch(size: Int) { if let start { SquallSupport.prefetch(start, size: size) } }
}
