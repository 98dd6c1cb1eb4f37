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
        /// A dead process wants nothing. If it comes back for service, it has lacked it since the crash.
        case crashed
    }

    /// What a note has ended, each of which has lasted from `start`.
    struct Ending {
        let start: Instant
        var isOfOutage: Bool = false
        var isOfUnawareness: Bool = false
    }

    /// When its phase began. An outage keeps its start when the client notices it.
    private(set) var since: Instant = .start
    private var phase: Phase = .unwanted
    private var isConnected: Bool = false
    private var isReady: Bool = false
    private var isCutOff: Bool = false
    private(set) var wasEverWanted: Bool = false

    var isOut: Bool { phase == .unaware || phase == .lost }
    var isUnaware: Bool { phase == .unaware }
    var isServed: Bool { phase == .served }
    var isCrashed: Bool { phase == .crashed }

    mutating func add(_ note: Note, at now: Instant) -> Ending? {
        switch note {
        case .wantsService(let isCutOff):
            wasEverWanted = true
            if phase == .unwanted { move(to: .starting, at: now) }
            if phase == .crashed { phase = .lost }
            return isCutOff.flatMap { add($0 ? .cutOff(since: now) : .reachable, at: now) }
        case .connected:
            isConnected = true
        case .cutOff(let time):
            isCutOff = true
            if phase == .served || phase == .starting { move(to: isConnected ? .unaware : .lost, at: max(since, time)) }
        case .reachable:
            isCutOff = false
            return resume(at: now)
        case .inService:
            isReady = true
            return resume(at: now)
        case .attemptFailed:
            if phase == .starting { phase = .lost }
        case .subscriptionFailed:
            isReady = false
            if phase == .starting { phase = .lost }
            if phase == .served { move(to: .lost, at: now) }
        case .disconnected(deliberately: false):
            isConnected = false
            isReady = false
            if phase == .served || phase == .starting { move(to: .unaware, at: now) }
            return notice()
        case .disconnected(deliberately: true), .leaving:
            isConnected = false
            isReady = false
            // It has waited so long in vain, which a check must not overlook.
            defer { move(to: .unwanted, at: now) }
            return since < now ? ending : nil
        default: break
        }
        return nil
    }

    mutating func crash(at now: Instant) -> Ending? {
        isConnected = false
        isReady = false
        if phase == .served { move(to: .crashed, at: now) }
        if phase == .starting { move(to: .unwanted, at: now) }
        return notice()
    }

    private var ending: Ending? { isOut ? Ending(start: since, isOfOutage: true, isOfUnawareness: isUnaware) : nil }

    private mutating func notice() -> Ending? {
        guard phase == .unaware else { return nil }
        phase = .lost
        return Ending(start: since, isOfUnawareness: true)
    }

    private mutating func resume(at now: Instant) -> Ending? {
        guard isReady, !isCutOff, isOut || phase == .starting else { return nil }
        defer { move(to: .served, at: now) }
        return ending
    }

    private mutating func move(to next: Phase, at time: Instant) {
        phase = next
        since = time
    }
}

extension Note {
    var concernsService: Bool {
        switch self {
        case .wantsService, .connected, .cutOff, .reachable, .inService, .attemptFailed, .subscriptionFailed,
            .disconnected, .leaving, .joined, .unsubscribed:
            true
        default: false
        }
    }
}
