/// A round trip as a sender counts it: until something that was sent after its start is acknowledged.
struct Round {
    private var end: UInt32

    /// `next` is the sequence number after all that has been sent.
    init(endingAfter next: Int) { end = UInt32(truncatingIfNeeded: next) }

    func isOver(at acknowledged: Int) -> Bool {
        Int32(bitPattern: UInt32(truncatingIfNeeded: acknowledged) &- end) > 0
    }
}
