import SquallCore

/// How far a program may go before Squall ends it. docs/programs.md lists these.
enum ProgramLimit {
    /// CPU time without a system call, after which a thread is interrupted.
    static var spin: Interval { .seconds(2) }
    /// How often that may happen.
    static var spins: Int { 3 }
    /// Real time for which a thread may sleep in a call that Squall does not handle.
    static var sleep: Interval { .seconds(5) }

    /// A program has rested once all its threads have waited for this long in all.
    static var rest: Interval { .milliseconds(1) }
    static var callsWithoutRest: Int { 500_000 }
    static var linesWithoutRest: Int { 50_000 }
    static var outputWithoutRest: ByteCount { .mebibytes(64) }
    static var lineLength: ByteCount { .mebibytes(1) }

    static var threads: Int { 1000 }
    static var processes: Int { 200 }
    static var processesInAll: Int { 10_000 }
}
