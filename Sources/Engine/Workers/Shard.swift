/// One of several equal parts of a command's work.
struct Shard: Hashable, CustomStringConvertible {
    /// From 0, though users count from 1.
    let index: Int
    let count: Int

    static func option(for item: String = "part") -> Option {
        Option(name: "--shard", value: "I/N", help: "Run every Nth \(item), starting with the Ith")
    }

    func owns(_ number: Int) -> Bool { number % count == index }

    var description: String { "\(index + 1)/\(count)" }
}

extension Shard {
    init?(spelt text: String) {
        let parts = text.split(separator: "/", omittingEmptySubsequences: false).map { Int($0) ?? 0 }
        guard parts.count == 2, parts[0] >= 1, parts[0] <= parts[1] else { return nil }
        self.init(index: parts[0] - 1, count: parts[1])
    }

    /// Without `--shard`, the whole.
    init(_ arguments: Arguments) throws(UsageError) {
        self =
            try arguments.value(Self.option(), "I/N with I from 1 to N", Shard.init(spelt:))
            ?? Shard(index: 0, count: 1)
    }
}
