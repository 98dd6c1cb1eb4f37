import SquallCore

/// A queue of plain values, ordered by time and then by insertion.
///
/// Each level sorts by six bits of the time, and an entry sits at the level of the highest bit in which it differs
/// from the wheel's own time. A slot is a chain of chunks from one pool, so entries stay dense in memory.
/// The first slot is taken whole into a sorted row, once it is short or in order, and is popped from there.
struct TimingWheel<Payload: BitwiseCopyable>: ~Copyable {
    struct Entry {
        let time: Int
        let payload: Payload
    }

    /// The entries from `first` up to `end`, following the chunks' links.
    struct Slot {
        var first: Int32 = 0
        var end: Int32 = 0
        var count: Int32 = 0
        /// Whether its entries are in order of time, as those of one link come.
        var isSorted: Bool = true
        var earliest: Int = .max
        var latest: Int = .min

        /// Sorting a few entries is cheaper than moving them down a level.
        var canBeTaken: Bool { isSorted || count <= chunkSize }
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
    /// The entries up to `horizon`, in order from `cursor` on. All that are in slots are later.
    private var row: Table<Entry> = Table()
    private var cursor: Int = 0
    private var horizon: Int = -1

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
        let entry = Entry(time: time.sinceStart.nanoseconds, payload: payload)
        if entry.time > horizon { place(entry) } else { insertIntoRow(entry) }
    }

    var nextDue: Instant {
        if cursor < row.count { return Instant(Interval(nanoseconds: row[cursor].time)) }
        return levelsInUse == 0 ? .never : Instant(Interval(nanoseconds: slots[firstSlot].earliest))
    }

    @inline(__always) private var firstSlot: Int {
        let level = levelsInUse.trailingZeroBitCount
        return level &<< 6 | occupied[level].trailingZeroBitCount
    }

    @inline(__always) mutating func pop(before limit: Instant) -> (time: Instant, payload: Payload)? {
        guard cursor < row.count || takeSlot(before: limit), case let entry = row[cursor],
            entry.time < limit.sinceStart.nanoseconds
        else { return nil }
        cursor &+= 1
        return (Instant(Interval(nanoseconds: entry.time)), entry.payload)
    }

    /// Shows some of the entries that come next, though not in their order.
    @inline(__always) func preview(about wanted: Int, _ body: (Payload) -> Void) {
        var shown = min(wanted, row.count &- cursor)
        for index in cursor..<cursor &+ shown { body(row[index].payload) }
        guard levelsInUse != 0, case let level = levelsInUse.trailingZeroBitCount else { return }
        var places = occupied[level]
        while places != 0, shown < wanted, case let slot = slots[level &<< 6 | places.trailingZeroBitCount],
            slot.count < Self.chunkSize
        {
            for position in slot.first..<slot.end { body(entries[Int(position)].payload) }
            shown &+= Int(slot.count)
            places &= places &- 1
        }
    }

    /// Returns false if no entry is due.
    @inline(never) private mutating func takeSlot(before limit: Instant) -> Bool {
        while levelsInUse != 0, case let index = firstSlot, slots[index].earliest < limit.sinceStart.nanoseconds {
            let slot = slots[index]
            current = slot.earliest
            vacate(index)
            guard slot.canBeTaken else {
                drain(slot) { $0.place($1) }
                continue
            }
            row.removeAll()
            cursor = 0
            horizon = slot.latest
            drain(slot) { if slot.isSorted { $0.row.append($1) } else { $0.sortIntoRow($1) } }
            return true
        }
        return false
    }

    @inline(__always) private mutating func sortIntoRow(_ entry: Entry) {
        var index = row.count
        row.append(entry)
        while index > 0, row[index &- 1].time > entry.time {
            row[index] = row[index &- 1]
            index &-= 1
        }
        row[index] = entry
    }

    /// For an entry that is not the last, the row goes back into slots, which are narrower than the one that it came from.
    @inline(never) private mutating func insertIntoRow(_ entry: Entry) {
        guard entry.time < horizon || cursor == row.count else { return row.append(entry) }
        for index in cursor..<row.count { place(row[index]) }
        place(entry)
        cursor = row.count
        horizon = -1
    }

    @inline(__always) private static func endsChunk(_ position: Int32) -> Bool {
        (position &+ 1) & (chunkSize &- 1) == 0
    }

    @inline(__always) private mutating func place(_ entry: Entry) {
        // The highest bit that differs, divided by six.
        let level = ((63 &- ((entry.time ^ current) | 1).leadingZeroBitCount) &* 43) &>> 8
        let index = level &<< 6 | (entry.time &>> (level &* 6)) & 63
        let slot = slots + index
        if slot.pointee.count == 0 {
            slot.pointee.first = takeChunk(filling: entry)
            slot.pointee.end = slot.pointee.first
            occupied[level] |= 1 &<< UInt64(truncatingIfNeeded: index)
            levelsInUse |= 1 &<< UInt(truncatingIfNeeded: level)
        }
        if entry.time >= slot.pointee.latest { slot.pointee.latest = entry.time } else { slot.pointee.isSorted = false }
        slot.pointee.earliest = min(slot.pointee.earliest, entry.time)
        slot.pointee.count &+= 1
        let end = slot.pointee.end
        entries[Int(end)] = entry
        slot.pointee.end = end &+ 1
        if Self.endsChunk(end) {
            slot.pointee.end = takeChunk(filling: entry)
            links[Self.chunk(of: end)] = slot.pointee.end
        }
    }

    /// Hands over the entries of a slot that has been vacated, in the order of their insertion, and frees its chunks.
    @inline(__always) private mutating func drain(_ slot: Slot, into take: (inout Self, Entry) -> Void) {
        var (start, left) = (slot.first, slot.count)
        while left >= 0 {
            if left > Self.chunkSize {
                entries.prefetch(from: Int(links[Self.chunk(of: start)]), count: Int(Self.chunkSize))
            }
            for position in start..<start &+ min(left, Self.chunkSize) { take(&self, entries[Int(position)]) }
            start = release(chunkOf: start)
            left &-= Self.chunkSize
        }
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
    @inline(__always) private mutating func release(chunkOf position: Int32) -> Int32 {
        let chunk = Self.chunk(of: position)
        defer { (links[chunk], freeChunk) = (freeChunk, position & -Self.chunkSize) }
        return links[chunk]
    }
}
