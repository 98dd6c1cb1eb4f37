import SquallCore

/// Bounds what a server holds for each of its clients, and lists those that have fallen too far behind.
@usableFromInline package struct SendBuffers: OptionGroup {
    /// What becomes of a client whose buffer is full.
    private enum Overflow: String, CaseIterable, SettingValue {
        case disconnect, drop
    }

    /// What the protocol's own messages may take beyond the buffer, where those would otherwise not fit.
    private static var spareRoom: Int { ByteCount.mebibytes(1).bytes }

    private let size: Int
    private let drops: Bool
    private var clogged: Fifo<StreamID> = Fifo()

    package init(_ read: inout OptionReader) {
        let buffer: ByteCount = read(
            "send_buffer", .size(), default: .mebibytes(1), "What is held for one client once TCP's buffer is full")
        let overflow: Overflow = read(
            "on_overflow", default: .disconnect, "Close a client whose buffer is full, or drop the event")
        size = buffer.bytes
        drops = overflow == .drop
    }

    /// Whether there is room for so many bytes.
    ///
    /// A client that missed one of the protocol's own messages would be out of step, so those are never dropped.
    /// Where events are, they have some room to spare.
    package mutating func admit(_ count: Int, on stream: StreamID, mayDrop: Bool, _ context: inout Context) -> Bool {
        let free = context.freeSpace(on: stream).bytes
        // A client with room left in TCP's buffer is not slow, however large the message.
        if free >= count - size - (drops && !mayDrop ? Self.spareRoom : 0) || free > 0 && count > size {
            return true
        }
        overflow(stream, closing: !(drops && mayDrop), &context)
        return false
    }

    /// For after a pong: a client that pings and never reads must not fill the server's memory.
    package mutating func checkBacklog(on stream: StreamID, _ context: inout Context) {
        if context.freeSpace(on: stream).bytes < -(size + Self.spareRoom) { overflow(stream, closing: true, &context) }
    }

    /// A stream that did not have room for something that it may not miss.
    @usableFromInline mutating func nextClogged() -> StreamID? { clogged.popFirst() }

    private mutating func overflow(_ stream: StreamID, closing: Bool, _ context: inout Context) {
        context.note(.overflowed)
        if closing { clogged.append(stream) }
    }
}
