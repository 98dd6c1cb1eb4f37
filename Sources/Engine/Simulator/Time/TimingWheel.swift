import SquallCore

/// A queue of plain values, ordered by time and then by insertion.
///
/// Each level sorts by six bits of the time, and an entry sits at the level of the highest bit in which it differs
/// from the wheel's own time. A slot is a chain of chunks from one pool, so entries stay dense in memory.
struct TimingWheel<Payload: BitwiseCopyable>: ~Copyable {
    struct Entry {
        let time: Int
        let payload: Payload
    }

    /// The entries from `first` up to `end`, following the chunks' links. Both are zero while it is empty.
    struct Slot {
        var first: Int32 = 0
        var end: Int32 = 0
        /// Whether its entries are in order of time, as those of one link come.
        var isSorted: Bool = true
        var earliest: Int = .max
        var latest: Int = .min

        /// A few entries, in one chunk.
        var isShort: Bool { first ^ end < chunkSize && end &- first < 12 }
    }

    private static var chunkSize: Int32 { 32 }
    private static var levels: Int { 11 }

    private let slots: UnsafeMutablePointer<Slot> = .allocate(capacity: levels * 64)
    /// For each level, a bit for each slot in use.
    private let occupied: UnsafeMutablePointer<UInt64> = .allocate(capacity: levels)
    /// A bit for each level in use.
    private var levelsInUse: UInt = 0
    private var entries: Table<Entry> = Table()
    /// For each chunk, where the next one of its slot, or of the free list, starts.
    private var links: Table<Int32> = Table()
    private var freeChunk: Int32 = -1
    private var current: Int = 0

    init() {
        slots.initialize(repeating: Slot(), count: Self.levels * 64)
        occupied.initialize(repeating: 0, count: Self.levels)
    }

    deinit {
        slots.deallocate()
        occupied.deallocate()
    }

    /// `time` may not be earlier than the last entry popped. The benchmarks count the calls.
    @inline(never) mutating func insert(_ payload: Payload, at time: Instant) {
        precondition(time.sinceStart.nanoseconds >= current)
        place(Entry(time: time.sinceStart.nanoseconds, payload: payload))
    }

    var nextDue: Instant {
        levelsInUse == 0 ? .never : Instant(Interval(nanoseconds: slots[firstSlot].earliest))
    }

    @inline(__always) private var firstSlot: Int {
        let level = levelsInUse.trailingZeroBitCount
        return level &<< 6 | occupied[level].trailingZeroBitCount
    }

    @inline(__always) mutating func pop(before limit: Instant) -> (time: Instant, payload: Payload)? {
        while levelsInUse != 0 {
            let index = firstSlot
            guard slots[index].earliest < limit.sinceStart.nanoseconds else { return nil }
            if slots[index].isSorted {
                // The wheel's own time stays behind, so that the rest of the slot still belongs there.
                let entry = entries[Int(slots[index].first)]
                let next = position(after: slots[index].first)
                if next == slots[index].end {
                    release(chunkOf: next)
                    vacate(index)
                } else {
                    (slots[index].first, slots[index].earliest) = (next, entries[Int(next)].time)
                }
                return (Instant(Interval(nanoseconds: entry.time)), entry.payload)
            }
            cascade(index)
        }
        return nil
    }

    /// Shows some of the entries that come next, though not in their order. It stops at a slot that is too long to be
    /// shown whole, unless that is sorted.
    @inline(__always) func preview(about wanted: Int, _ body: (Payload) -> Void) {
        var (levels, shown) = (levelsInUse, 0)
        while levels != 0 {
            let level = levels.trailingZeroBitCount
            var places = occupied[level]
            while places != 0 {
                let slot = slots[level &<< 6 | places.trailingZeroBitCount]
                guard shown < wanted, slot.isSorted || fitsTwoChunks(slot) else { return }
                var position = slot.first
                while position != slot.end, shown < wanted || !slot.isSorted {
                    body(entries[Int(position)].payload)
                    shown &+= 1
                    position = Self.endsChunk(position) ? links[Self.chunk(of: position)] : position &+ 1
                }
                places &= places &- 1
            }
            levels &= levels &- 1
        }
    }

    @inline(__always) private func fitsTwoChunks(_ slot: Slot) -> Bool {
        let (first, last) = (Self.chunk(of: slot.first), Self.chunk(of: slot.end))
        return first == last || Self.chunk(of: links[first]) == last
    }

    @inline(__always) private static func endsChunk(_ position: Int32) -> Bool {
        (position &+ 1) & (chunkSize &- 1) == 0
    }

    @inline(__always) private mutating func place(_ entry: Entry) {
        // The highest bit that differs, divided by six.
        let level = ((63 &- ((entry.time ^ current) | 1).leadingZeroBitCount) &* 43) &>> 8
        let index = level &<< 6 | (entry.time &>> (level &* 6)) & 63
        let slot = slots + index
        var (position, end) = (slot.pointee.end, slot.pointee.end)
        if slot.pointee.first == end {
            position = takeChunk(filling: entry)
            (slot.pointee.first, slot.pointee.earliest, end) = (position, entry.time, position)
            occupied[level] |= 1 &<< UInt64(truncatingIfNeeded: index)
            levelsInUse |= 1 &<< UInt(truncatingIfNeeded: level)
        }
        if entry.time >= slot.pointee.latest {
            slot.pointee.latest = entry.time
        } else {
            slot.pointee.earliest = min(slot.pointee.earliest, entry.time)
            // Among a few entries, making room is cheaper than a cascade later.
            slot.pointee.isSorted = slot.pointee.isSorted && slot.pointee.isShort
            while slot.pointee.isSorted, position > slot.pointee.first, entries[Int(position &- 1)].time > entry.time {
                entries[Int(position)] = entries[Int(position &- 1)]
                position &-= 1
            }
        }
        entries[Int(position)] = entry
        slot.pointee.end = end &+ 1
        if Self.endsChunk(end) {
            slot.pointee.end = takeChunk(filling: entry)
            links[Self.chunk(of: end)] = slot.pointee.end
        }
    }

    /// Frees the chunk that it leaves.
    @inline(__always) private mutating func position(after position: Int32) -> Int32 {
        Self.endsChunk(position) ? release(chunkOf: position) : position &+ 1
    }

    /// Moves a slot's entries, in order, to the lower levels where they now belong. Those levels are empty.
    @inline(never) private mutating func cascade(_ index: Int) {
        var position = slots[index].first
        let end = slots[index].end
        current = slots[index].earliest
        vacate(index)
        while position != end {
            if position & (Self.chunkSize &- 1) == 0 { prefetchChunk(after: position) }
            let entry = entries[Int(position)]
            position = self.position(after: position)
            place(entry)
        }
        release(chunkOf: end)
    }

    /// The last chunk's link is stale, which costs only a needless fetch.
    @inline(__always) private func prefetchChunk(after position: Int32) {
        let next = Int(links[Self.chunk(of: position)])
        guard next >= 0 else { return }
        for offset in stride(from: 0, to: Int(Self.chunkSize), by: 4) { entries.prefetch(next &+ offset) }
    }

    @inline(__always) private mutating func vacate(_ index: Int) {
        let level = index &>> 6
        slots[index] = Slot()
        occupied[level] &= ~(1 &<< UInt64(truncatingIfNeeded: index))
        if occupied[level] == 0 { levelsInUse &= ~(1 &<< UInt(truncatingIfNeeded: level)) }
    }

    @inline(__always) private static func chunk(of position: Int32) -> Int {
        Int(position &>> chunkSize.trailingZeroBitCount)
    }

    @inline(__always) private mutating func takeChunk(filling filler: Entry) -> Int32 {
        guard freeChunk >= 0 else { return addChunk(filling: filler) }
        defer { freeChunk = links[Self.chunk(of: freeChunk)] }
        return freeChunk
    }

    @inline(never) private mutating func addChunk(filling filler: Entry) -> Int32 {
        links.append(-1)
        for _ in 0..<Self.chunkSize { entries.append(filler) }
        return Int32(entries.count) - Self.chunkSize
    }

    /// Returns where the chunk's successor starts.
    @inline(__always) @discardableResult private mutating func release(chunkOf position: Int32) -> Int32 {
        let chunk = Self.chunk(of: position)
        defer { (links[chunk], freeChunk) = (freeChunk, position & -Self.chunkSize) }
        return links[chunk]
    }
}
