/// A machine's handle on a connection. Slots are reused, and the generation tells their tenants apart.
public struct StreamID: Hashable, Sendable {
    @usableFromInline let number: Int32
    @usableFromInline let generation: UInt32

    @inlinable init(number: Int32, generation: UInt32) {
        self.number = number
        self.generation = generation
    }

    @inlinable package var slot: Int { Int(number) }
    /// As the key of a ``NumberMap``.
    @inlinable package var key: Int { Int(number) << 32 | Int(generation) }

    /// The same slot, and the same tenant.
    @inlinable public static func == (a: StreamID, b: StreamID) -> Bool {
        a.number == b.number && a.generation == b.generation
    }
}

extension StreamID: QuickHashable {
    @inlinable package var quickHash: Int { key }
}

/// What machines may know of their streams without asking the simulator.
@usableFromInline package struct StreamTable: ~Copyable {
    @usableFromInline struct Entry {
        @usableFromInline var generation: UInt32 = 0
        /// For an accepted stream: the node that dialled, and the port that it dialled.
        var caller: NodeID = NodeID(0)
        var port: UInt16 = Endpoint.webPort
        var kibibytes: UInt16 = UInt16(StreamTable.initialBuffer >> 10)
        @usableFromInline var isOpen: Bool = false
        var wasFull: Bool = false
        var isAccepted: Bool = false
        @usableFromInline var freeSpace: Int = 0

        var capacity: Int { Int(kibibytes) << 10 }
    }

    /// Linux gives a send buffer room for two congestion windows, at 4,352 bytes a packet with its bookkeeping.
    private static var bufferPerPacket: Int { 2 * 4352 }
    package static var initialBuffer: Int { 10 * bufferPerPacket }
    /// The maximum of `tcp_wmem`.
    @inlinable package static var largestBuffer: Int { 4 << 20 }

    /// By slot, where the address that an accepted stream came from is not its caller's first.
    package var callerAddresses: NumberMap<NodeID> = NumberMap()
    /// By slot, for both ends of a proxy's connection to a server: the client's own connection, which that continues.
    package var origins: NumberMap<Flow> = NumberMap()
    @usableFromInline var entries: Table<Entry> = Table()
    private var vacancies: [Int32] = []

    package mutating func open(caller: Endpoint? = nil) -> StreamID {
        let number = vacancies.popLast() ?? Int32(entries.count)
        if number == entries.count { entries.append(Entry()) }
        let generation = entries[Int(number)].generation
        entries[Int(number)] = Entry(
            generation: generation, caller: caller?.node ?? NodeID(0), port: caller?.port ?? Endpoint.webPort,
            isOpen: true, isAccepted: caller != nil, freeSpace: Self.initialBuffer)
        return StreamID(number: number, generation: generation)
    }

    /// Whether the slot still belongs to this stream, which it does until TCP has finished too.
    @inlinable package func exists(_ stream: StreamID) -> Bool { entries[stream.slot].generation == stream.generation }

    /// Whether the machine still holds the stream.
    @inlinable package func isOpen(_ stream: StreamID) -> Bool { exists(stream) && entries[stream.slot].isOpen }

    @inlinable package func freeSpace(on stream: StreamID) -> Int {
        isOpen(stream) ? entries[stream.slot].freeSpace : 0
    }

    /// Whether the peer has acknowledged all that was sent.
    package func isDrained(_ stream: StreamID) -> Bool { freeSpace(on: stream) == entries[stream.slot].capacity }

    /// What is held for an accepted stream beyond TCP's buffer.
    package func backlogOfCaller(on slot: Int) -> Int {
        entries[slot].freeSpace < 0 && entries[slot].isAccepted ? -entries[slot].freeSpace : 0
    }

    package func prefetch(_ slot: Int) { entries.prefetch(slot) }

    func caller(on stream: StreamID) -> Endpoint {
        Endpoint(entries[stream.slot].caller, port: entries[stream.slot].port)
    }

    mutating func close(_ stream: StreamID) { entries[stream.slot].isOpen = false }

    /// Returns false if the machine no longer holds the stream.
    mutating func fill(_ stream: StreamID, by count: Int) -> Bool {
        guard isOpen(stream) else { return false }
        entries[stream.slot].freeSpace -= count
        if entries[stream.slot].freeSpace <= 0 { entries[stream.slot].wasFull = true }
        return true
    }

    /// Returns true when a stream that was full has a third of its buffer free, which is when Linux wakes a writer.
    ///
    /// A buffer that is full grows with the congestion window, which counts packets.
    package mutating func drain(_ stream: StreamID, by count: Int, congestionWindow: Int) -> Bool {
        entries[stream.slot].freeSpace += count
        guard entries[stream.slot].wasFull else { return false }
        let before = entries[stream.slot].capacity
        entries[stream.slot].kibibytes = UInt16(
            max(min(congestionWindow * Self.bufferPerPacket, Self.largestBuffer), before) >> 10)
        entries[stream.slot].freeSpace += entries[stream.slot].capacity - before
        guard entries[stream.slot].freeSpace >= entries[stream.slot].capacity / 3 else { return false }
        entries[stream.slot].wasFull = false
        return true
    }

    package mutating func release(_ stream: StreamID) {
        entries[stream.slot] = Entry(generation: stream.generation &+ 1)
        vacancies.append(stream.number)
        if !callerAddresses.isEmpty { callerAddresses.remove(stream.slot) }
        if !origins.isEmpty { origins.remove(stream.slot) }
    }
}
