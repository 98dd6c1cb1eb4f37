/// One of several equal parts of some work.
package struct Shard: Hashable, CustomStringConvertible {
    /// From 0, though users count from 1.
    package let index: Int
    package let count: Int

    package init(index: Int, count: Int) {
        self.index = index
        self.count = count
    }

    package func owns(_ number: Int) -> Bool { number % count == index }

    package var description: String { "\(index + 1)/\(count)" }
}

extension Shard {
    package init?(spelt text: String) {
        let parts = text.split(separator: "/", omittingEmptySubsequences: false).map { Int($0) ?? 0 }
        guard parts.count == 2, parts[0] >= 1, parts[0] <= parts[1] else { return nil }
        self.init(index: parts[0] - 1, count: parts[1])
    }
}
