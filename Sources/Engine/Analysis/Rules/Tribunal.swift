import SquallCore

/// One protocol's referee, with its court.
struct Tribunal: ~Copyable {
    let entries: [(number: Int, rule: Rule)]
    var referee: any Referee & ~Copyable
    var court: Court

    init(_ judging: Judging, _ topology: Topology) {
        entries = judging.entries
        referee = judging.makeReferee(topology.directory.count)
        court = Court(judging, topology)
    }

    mutating func caveat(about gauge: Gauge, among nodes: NodeSet?) -> Caveat? {
        referee.caveat(about: gauge, among: nodes, court)
    }

    /// A deadline is looked at only once all of its instant has happened.
    @inline(__always) mutating func advance(to time: Instant) {
        if court.reminders.nextDue < time { remind(before: time) }
        court.now = time
    }

    @inline(never) private mutating func remind(before time: Instant) {
        court.nextRecord = time
        while court.reminders.nextDue < time {
            let (place, reminder) = court.reminders.removeFirst()
            court.now = place.time
            referee.remind(reminder, &court)
        }
    }
}
