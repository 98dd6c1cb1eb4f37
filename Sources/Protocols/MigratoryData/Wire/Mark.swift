import SquallCore

/// An epoch, and a number that starts again from zero in each.
struct Mark<Scale>: Hashable, Comparable, CustomStringConvertible {
    var epoch: Int
    var number: Int

    static var start: Mark { .origin(of: 0) }

    /// Ahead of all that is numbered in the epoch.
    static func origin(of epoch: Int) -> Mark { Mark(epoch: epoch, number: -1) }

    func next(in epoch: Int) -> Mark { Mark(epoch: epoch, number: epoch == self.epoch ? number + 1 : 0) }

    var description: String { number < 0 ? "\(epoch).start" : "\(epoch).\(number)" }

    static func < (a: Mark, b: Mark) -> Bool { a.epoch < b.epoch || a.epoch == b.epoch && a.number < b.number }
}

extension Mark {
    init?(parsing text: Bytes) {
        guard let (first, second) = text.split(at: "."), let epoch = first.unsigned(),
            let number = second == "start" ? -1 : second.unsigned()
        else { return nil }
        self.init(epoch: epoch, number: number)
    }
}

/// What a ``Mark`` counts.
enum Scale {
    enum Subject {}
    enum Group {}
}

/// The epoch and sequence number of a guaranteed message in its subject.
typealias Position = Mark<Scale.Subject>
/// The place of an entry in the log of its subject's group.
typealias Stamp = Mark<Scale.Group>
