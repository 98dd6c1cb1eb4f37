/// Where a task stands in an ``TimerHeap``: by time, then rank, then insertion.
@usableFromInline package struct TimerKey: Comparable {
    @usableFromInline package var time: Instant
    @usableFromInline let rank: Int
    @usableFromInline let serial: Int

    @usableFromInline init(time: Instant, rank: Int, serial: Int) {
        self.time = time
        self.rank = rank
        self.serial = serial
    }

    @inlinable package static func < (a: TimerKey, b: TimerKey) -> Bool {
        (a.time, a.rank, a.serial) < (b.time, b.rank, b.serial)
    }
}

/// Tasks in order of time, in a binary heap. Unlike the simulator's wheel it costs nothing while empty.
@usableFromInline package struct TimerHeap<Task> {
    @usableFromInline var heap: [(place: TimerKey, task: Task)] = []
    @usableFromInline var inserted: Int = 0

    @inlinable package init() {}

    @inlinable package var nextDue: Instant { heap.isEmpty ? .never : heap[0].place.time }

    @inlinable package mutating func place(at time: Instant, rank: Int) -> TimerKey {
        inserted += 1
        return TimerKey(time: time, rank: rank, serial: inserted)
    }

    @inlinable package mutating func add(_ task: Task, at time: Instant, rank: Int = 0) {
        add(task, in: place(at: time, rank: rank))
    }

    /// A task that goes on in parts keeps its place, and so stays ahead of those added since it began.
    @inlinable package mutating func add(_ task: Task, in place: TimerKey) {
        heap.append((place, task))
        var index = heap.count - 1
        while index > 0, heap[index].place < heap[(index - 1) / 2].place {
            heap.swapAt(index, (index - 1) / 2)
            index = (index - 1) / 2
        }
    }

    @inlinable package mutating func removeAll() { heap.removeAll(keepingCapacity: true) }

    @inlinable package mutating func removeFirst() -> (place: TimerKey, task: Task) {
        heap.swapAt(0, heap.count - 1)
        let first = heap.removeLast()
        var index = 0
        while index * 2 + 1 < heap.count {
            var child = index * 2 + 1
            if child + 1 < heap.count, heap[child + 1].place < heap[child].place { child += 1 }
            guard heap[child].place < heap[index].place else { break }
            heap.swapAt(index, child)
            index = child
        }
        return first
    }
}
