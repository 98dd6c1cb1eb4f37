import SquallRunner
import SquallWorkers

/// The option that divides work among processes.
extension WorkerPool {
    static let jobs: Option = Option(name: "--jobs", value: "N", help: "Use this many processes (one for each core)")

    convenience init(_ arguments: Arguments) throws(UsageError) {
        self.init(size: try arguments.count(Self.jobs), masking: KnownSecrets.masking)
    }
}

/// The option that divides work among machines.
extension Shard {
    static func option(for item: String = "part") -> Option {
        Option(name: "--shard", value: "I/N", help: "Run every Nth \(item), starting with the Ith")
    }

    /// Without `--shard`, the whole.
    init(_ arguments: Arguments) throws(UsageError) {
        self =
            try arguments.value(Self.option(), "I/N with I from 1 to N", Shard.init(spelt:))
            ?? Shard(index: 0, count: 1)
    }
}
