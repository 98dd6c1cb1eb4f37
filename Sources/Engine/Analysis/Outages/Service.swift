import SquallCore

/// Whether one client has the service that it wants. It has it while its SDK is ready and nothing cuts it off.
struct Service {
    private enum Phase {
        case unwanted
        /// Its first attempt is under way.
        case starting
        case served
        /// It lacks service, and believes that it is connected.
        case unaware
        case lost
        /// A dead process wants nothing. If it comes back for service, it has lacked it all along.
        case crashed
    }

    /// What a note has ended: an outage, the part of one that the client did not know of, or both.
    struct Ending {
        let period: Range<Instant>
        var isOfOutage: Bool = false
        var isOfUnawareness: Bool = false

        var length: Interval { period.upperBound - period.lowerBound }
    }

    /// A longer wait for a first session or a subscription is an outage. It is the SDKs' limit on an attempt to connect.
    private static var patience: Interval { .seconds(10) }

    /// When its phase began. An outage keeps its start when the client notices it, or crashes.
    private(set) var since: Instant = .start
    /// When the present wait began, or when the client crashed.
    private var mark: Instant = .never
    private var phase: Phase = .unwanted
    private var isConnected: Bool = false
    private var isReady: Bool = false
    private var isCutOff: Bool = false
    private(set) var wasEverWanted: Bool = false

    var isOut: Bool { phase == .unaware || phase == .lost }
    var isUnaware: Bool { phase == .unaware }
    var isServed: Bool { phase == .served }
    var isCrashed: Bool { phase == .crashed }

    private var isWell: Bool { phase == .served || phase == .starting }

    func hasWaitedTooLong(at now: Instant) -> Bool { isWell && mark != .never && now - mark > Self.patience }

    mutating func add(_ note: Note, at now: Instant) -> Ending? {
        switch note {
        case .wantsService(let isCutOff):
            want(at: now)
            return isCutOff.flatMap { add($0 ? .cutOff(since: now) : .reachable, at: now) }
        case .connected:
            // Its wait for a session is over. One that it had begun for a subscription goes on.
            if phase == .starting, !isConnected { mark = .never }
            isConnected = true
        case .awaitingSubscription(let hasProgressed):
            isConnected = true
            if isWell, hasProgressed || mark == .never { mark = now }
        case .cutOff(let time):
            isCutOff = true
            if isWell { move(to: isConnected ? .unaware : .lost, at: max(since, time)) }
        case .reachable:
            isCutOff = false
            return resume(at: now)
        case .inService:
            isConnected = true
            isReady = true
            if isWell { mark = .never }
            return resume(at: now)
        case .attemptFailed:
            if phase == .starting { phase = .lost }
        case .subscriptionFailed:
            giveUpWaiting(at: now)
        case .disconnected(deliberately: false):
            isConnected = false
            isReady = false
            if isWell { move(to: .unaware, at: now) }
            return notice(at: now)
        case .disconnected(deliberately: true), .leaving:
            return leave(at: now)
        default: break
        }
        return nil
    }

    /// What it waits for has not come, so it has lacked service since it asked.
    mutating func giveUpWaiting(at now: Instant) {
        isReady = false
        if isWell { move(to: .lost, at: phase == .starting ? since : min(mark, now)) }
    }

    mutating func crash(at now: Instant) -> Ending? {
        isConnected = false
        isReady = false
        if phase == .starting { move(to: .unwanted, at: now) }
        guard phase != .unwanted, phase != .crashed else { return nil }
        let ending = notice(at: now)
        move(to: .crashed, at: isOut ? since : now)
        mark = now
        return ending
    }

    /// It wants service no more. What it has waited in vain still counts, or a check would overlook it.
    mutating func leave(at now: Instant) -> Ending? {
        isConnected = false
        isReady = false
        let end = isCrashed ? mark : isOut ? now : since
        defer { move(to: .unwanted, at: now) }
        return since < end ? Ending(period: since..<end, isOfOutage: true, isOfUnawareness: isUnaware) : nil
    }

    private mutating func want(at now: Instant) {
        wasEverWanted = true
        if phase == .crashed { move(to: .lost, at: since) }
        guard phase == .unwanted else { return }
        move(to: .starting, at: now)
        mark = now
    }

    private mutating func notice(at now: Instant) -> Ending? {
        guard phase == .unaware else { return nil }
        phase = .lost
        return Ending(period: since..<now, isOfUnawareness: true)
    }

    private mutating func resume(at now: Instant) -> Ending? {
        guard isReady, !isCutOff, isOut || phase == .starting else { return nil }
        defer { move(to: .served, at: now) }
        return isOut ? Ending(period: since..<now, isOfOutage: true, isOfUnawareness: isUnaware) : nil
    }

    private mutating func move(to next: Phase, at time: Instant) {
        phase = next
        since = time
        mark = .never
    }
}

extension Note {
    var concernsService: Bool {
        switch self {
        case .wantsService, .connected, .cutOff, .reachable, .inService, .attemptFailed, .awaitingSubscription,
            .subscriptionFailed, .disconnected, .leaving, .joined, .unsubscribed:
            true
        default: false
        }
    }
}
