import SquallModel

/// A link under changes that may overlap: it is its original with those still in force, in order.
///
/// A change hides every earlier one that gives the same keys, so only the latest of each such pile has to be applied.
struct DegradedLink {
    private let original: Link
    /// By their ids, which rise.
    private var changes: [Int: (step: Int, change: LinkChange)] = [:]
    /// Ids, by the keys that their changes give. The last of each pile is in force, and others may have ended.
    private var piles: [[Bool]: [Int]] = [:]

    init(_ original: Link) { self.original = original }

    var isRestored: Bool { changes.isEmpty }

    /// Those of the changes in force, in order.
    var steps: [Int] { changes.sorted { $0.key < $1.key }.map(\.value.step) }

    var current: Link {
        piles.values.compactMap(\.last).sorted().reduce(original) { changes[$1]?.change.applied(to: $0) ?? $0 }
    }

    mutating func add(_ change: LinkChange, id: Int, step: Int) {
        changes[id] = (step, change)
        piles[Self.keys(of: change), default: []].append(id)
    }

    mutating func remove(id: Int) {
        guard let keys = changes.removeValue(forKey: id).map({ Self.keys(of: $0.change) }) else { return }
        while let last = piles[keys]?.last, changes[last] == nil { piles[keys]?.removeLast() }
    }

    private static func keys(of change: LinkChange) -> [Bool] {
        func keys(of part: LinkChange.Direction) -> [Bool] {
            let delays = [part.latency != nil, part.jitter != nil, part.loss != nil, part.burst != nil]
            return delays + [part.bandwidth != nil, part.trace != nil, part.queue != nil]
        }
        return [change.base != nil] + [change.both, change.up, change.down].flatMap(keys)
    }
}
