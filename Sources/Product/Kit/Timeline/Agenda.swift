import SquallCore

/// What the timeline has yet to do: a binary heap, ordered by time, then rank, then insertion.
struct Agenda<Task> {
    struct Place: Comparable {
        var time: Instant
        fileprivate let rank: Int
        fileprivate let serial: Int

        static func < (a: Place, b: Place) -> Bool { (a.time, a.rank, a.serial) < (b.time, b.rank, b.serial) }
    }

    private var heap: [(place: Place, task: Task)] = []
    private var inserted: Int = 0

    var nextDue: Instant { heap.isEmpty ? .never : heap[0].place.time }

    mutating func place(at time: Instant, rank: Int) -> Place {
        inserted += 1
        return Place(time: time, rank: rank, serial: inserted)
    }

    mutating func add(_ task: Task, at time: Instant, rank: Int) { add(task, in: place(at: time, rank: rank)) }

    /// A task that goes on in parts keeps its place, and so stays ahead of those added since it began.
    mutating func add(_ task: Task, in place: Place) {
        heap.append((place, task))
        var index = heap.count - 1
        while index > 0, heap[index].place < heap[(index - 1) / 2].place {
            heap.swapAt(index, (index - 1) / 2)
            index = (index - 1) / 2
        }
    }

    mutating func removeFirst() -> (place: Place, task: Task) {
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
