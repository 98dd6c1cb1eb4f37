import SquallCore
import SquallModel

/// When a file says that a frame was captured.
struct Timestamp {
    /// Since 1970, and small enough that no sum of a few overflows.
    let nanoseconds: Int
    /// Counted over the whole file.
    let interface: Int

    init(_ nanoseconds: Int128, interface: Int) {
        self.nanoseconds = Int(min(max(nanoseconds, 0), 1_000_000_000 << 32))
        self.interface = interface
    }
}

/// Turns timestamps into a time that never goes back, by which deadlines can be judged.
///
/// No time is counted for a step of the clock, and after it time passes as before. Where timestamps can be read in two
/// ways, the one in which less time has passed is taken, so that nobody is late because of a clock.
struct CaptureClock {
    /// Each interface has a clock of its own, since files from several machines may have been joined.
    private struct Source {
        /// What turns its timestamps into the capture's time.
        var offset: Int
        var latest: Int
    }

    /// How far a frame's time may lie before an earlier frame's, as between the queues of a card.
    private static var disorder: Int { Interval.seconds(1).nanoseconds }
    /// From this length on, a step is not mistaken for a slow answer.
    private static var minute: Int { Interval.seconds(60).nanoseconds }
    /// A silence so long suggests that nothing was being captured.
    static var longSilence: Interval { .seconds(3600) }

    /// Since the first frame. No two frames share a time.
    private(set) var now: Instant = .start
    /// By interface.
    private var sources: [Source?] = []
    /// The offset of the interface that was seen last, with which a new one starts.
    private var lastOffset: Int = 0
    /// How far the clock last went back, until it has made up for that.
    private var setback: Int = 0
    private var timestamps: Int = 0

    /// Whether the timestamp is so near to the last that it needs no next one to confirm it.
    func isSteady(_ timestamp: Timestamp) -> Bool {
        let source = source(of: timestamp)
        let time = timestamp.nanoseconds + source.offset
        return timestamps == 0 || source.latest - Self.disorder <= time && time <= elapsed + Self.disorder
    }

    /// For a frame with no timestamp of use.
    mutating func tick() { now = now.next }

    /// Believes the timestamp.
    mutating func advance(to timestamp: Timestamp) {
        var source = source(of: timestamp)
        let time = timestamp.nanoseconds + source.offset
        if timestamps > 0 { now = max(Instant(Interval(nanoseconds: time)), now.next) }
        source.latest = max(source.latest, time)
        store(source, for: timestamp)
        timestamps += 1
    }

    /// For a timestamp that is not steady. `next` is nil at the end of the file.
    mutating func jump(to timestamp: Timestamp, before next: Timestamp?) -> ClockStep? {
        var source = source(of: timestamp)
        let distance = timestamp.nanoseconds + source.offset - elapsed
        guard !isStray(at: distance, from: source, before: next) else {
            tick()
            return .stray
        }
        guard let step = step(within: distance) else {
            advance(to: timestamp)
            return nil
        }
        setback = max(-step, 0)
        // The interfaces of one machine share its clock. One that is new may be the start of another capture.
        if sources.indices.contains(timestamp.interface), sources[timestamp.interface] != nil {
            for index in sources.indices where sources[index]?.offset == source.offset {
                sources[index]?.offset -= step
            }
        }
        source.offset -= step
        store(source, for: timestamp)
        advance(to: timestamp)
        return step < 0 ? .back : .forward
    }

    private var elapsed: Int { now.sinceStart.nanoseconds }

    private func isStray(at distance: Int, from own: Source, before next: Timestamp?) -> Bool {
        guard let next else { return distance >= Self.longSilence.nanoseconds }
        let following = next.nanoseconds + source(of: next).offset
        if distance < 0 { return following >= own.latest - Self.disorder }
        return (-Self.disorder..<distance - Self.disorder).contains(following - elapsed)
    }

    /// How much of a jump is the clock's own. Nil if all of it is taken for silence.
    private func step(within distance: Int) -> Int? {
        let isFirstFrameStray = timestamps == 1 && distance >= Self.longSilence.nanoseconds
        if distance < 0 || isFirstFrameStray || elapsed + distance >= Interval.longest.nanoseconds { return distance }
        let isCorrection = setback >= Self.minute && (-Self.disorder...Self.minute).contains(distance - setback)
        return isCorrection ? setback : nil
    }

    private func source(of timestamp: Timestamp) -> Source {
        if timestamp.interface < sources.count, let source = sources[timestamp.interface] { return source }
        return Source(offset: timestamps == 0 ? -timestamp.nanoseconds : lastOffset, latest: elapsed)
    }

    private mutating func store(_ source: Source, for timestamp: Timestamp) {
        while sources.count <= timestamp.interface { sources.append(nil) }
        sources[timestamp.interface] = source
        lastOffset = source.offset
    }
}
