import SquallRunner

/// A run has used up the memory.
package struct OutOfMemory: Error, CustomStringConvertible {
    /// The ``WorkerPool/Job/number`` of the run.
    package let job: Int
    /// Its seed, and in a sweep its point.
    package var place: String?

    package init(job: Int = 0, place: String? = nil) {
        self.job = job
        self.place = place
    }

    package var description: String {
        "out of memory, of which there is \(Memory.ofProcess.available) here\(place.map { ", at " + $0 } ?? ""); "
            + "lower 'count', 'size' or --jobs, or use a larger machine"
    }
}
