import SquallCore

/// The figures of some nodes that no window changes, which all the tallies of those nodes share.
struct Population {
    /// Nil for the whole scenario.
    let who: NodeSet?
    var tallies: [Int] = []
    var busyCores: Int = 0
    /// The tallies that keep their cores' time at work: those whose window has yet to open, and those in it.
    var timedLater: TimerHeap<Int> = TimerHeap()
    var timedNow: [Int] = []
    var connected: Int = 0
    var isReconnected: Bool = false
    var unrecovered: Int = 0
    /// These two only where a metric needs them.
    var outages: [Range<Instant>]?
    var presence: Presence?
    /// How many checks and reports need its accounts of messages.
    var accountReaders: Int = 0
    /// What many checks would each work out at the end of the run is then worked out once. Both are in order of time.
    var finalAccounts: [Ledger.Account]?
    var finalOutageHistory: [(time: Instant, count: Int)]?
}
