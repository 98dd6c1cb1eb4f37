import SquallCore
import SquallWeb

/// The SDK on one phone. This file keeps its life cycle, and its extensions the licence, peers, messages, expiry, routing and keys.
struct Phone: Machine, ValueMachine {
    enum State: String, CaseIterable, LifeCycle {
        case stopped, starting, started

        static var transitions: KeyValuePairs<Self, [Self]> {
            [.stopped: [.starting, .started], .starting: [.started, .stopped], .started: [.stopped]]
        }
    }

    enum Timer: UInt8, TimerName {
        case expiry
    }

    /// What `destroy_session` erases.
    struct Session {
        var user: Identifier = .nobody
        var seen: SeenMessages = SeenMessages()
        var store: Store = Store()
        /// False until a start has made the id the session's own.
        var isClaimed: Bool = false
        var keyring: Keyring?
        var expiries: Expiries?
        /// Made when it is first asked.
        var policy: (any RoutingPolicy)?
    }

    // All that a passing link touches comes first.
    var peers: [Peer] = []
    let options: PhoneOptions
    private(set) var state: State = .stopped
    private var profile: Profile
    private var isPowered: Bool = true
    /// Counts the starts of its process, from 1 to 255 and round again.
    private(set) var launch: UInt8 = 0
    /// That of its own user.
    private(set) var tag: UInt32 = 0
    /// By their keys: the ids that it has asked any peer for, and has yet to get.
    var requested: NumberMap<Identifier> = NumberMap()
    var session: Session = Session()
    private(set) var limits: Limits
    var nextExpiry: Instant = .never
    /// Made when a policy is asked, and good until a peer goes.
    var roster: Roster?
    var lastTicket: UInt32 = 0
    var license: License
    var licenseCheck: LicenseCheck?

    init(_ settings: Settings, routings: [Routing]) {
        var reader = OptionReader(settings)
        options = PhoneOptions(&reader, routings: routings)
        (profile, limits) = (options.profile, options.limits(of: options.profile))
        license = License(isChecked: options.isLicensed)
    }

    var durable: (session: Session, license: License, launch: UInt8) {
        get { (session, license, launch) }
        set { (session, license, launch) = newValue }
    }

    mutating func perform(_ command: Command, _ context: inout Context) {
        switch command {
        // After an outage, an application would look before it started again.
        case .start where context.isRepeating && state != .stopped: break
        case .start(let user, let profile): start(as: user ?? options.userID, profile ?? options.profile, &context)
        case .stop:
            guard state == .started else { return context.emit(PhoneEvent.didFailToStop, because: obstacleToStopping) }
            stop(&context)
        case .destroySession: destroySession(&context)
        case .status: reportStatus(&context)
        case .call(let call):
            guard state == .started else { return context.raise(.notStarted) }
            perform(call, &context)
        }
    }

    mutating func handle(_ input: Input, _ context: inout Context) {
        if case .started = input {
            launch = launch % 255 + 1
            introduce(&context)
        }
        continueLicenseCheck(with: input, &context)
    }

    mutating func handle(radio input: RadioInput, _ context: inout Context) {
        switch input {
        case .power(let isOn):
            isPowered = isOn
            log(isOn ? "Bluetooth is on" : "Bluetooth is off", &context)
        case .linked(let link): if state == .started { greet(link, &context) }
        case .received(let link, let packet): if let peer = peers.index(of: link) { read(packet, from: peer, &context) }
        case .confirmed(let link): if let peer = peers.index(of: link) { confirmTransfer(to: peer, &context) }
        case .unlinked(let link): if let peer = peers.index(of: link) { lose(peer, &context) }
        }
    }

    mutating func timerFired(_ timer: Timer, _ context: inout Context) { dropExpired(&context) }

    func log(_ text: @autoclosure () -> Bytes, _ context: inout Context) {
        if options.isVerbose { context.emit(Event(PhoneEvent.log.kind, data: text())) }
    }

    private mutating func perform(_ call: Call, _ context: inout Context) {
        let users = call.users.compactMap(Identifier.init(parsing:))
        guard users.count == call.users.count else {
            return context.raise(call.users.contains("") ? .invalidReceiver : .invalidUserId)
        }
        switch call.request {
        case .send(let data, .broadcast) where users.isEmpty: send(data, .broadcast, to: .nobody, &context)
        case .send(_, .broadcast): context.raise(.invalidReceiver)
        case _ where users.isEmpty: context.raise(.invalidReceiver)
        case .send(let data, let mode): for user in users { send(data, mode, to: user, &context) }
        case .secure: for user in users { offerKey(to: user, &context) }
        case .fingerprint: for user in users { reportFingerprint(for: user, &context) }
        case .verify(let fingerprint): for user in users { verify(fingerprint, for: user, &context) }
        }
    }

    // MARK: Starting and stopping

    /// The id is made up before the first start, so that a message can be addressed to a phone that starts later.
    private mutating func introduce(_ context: inout Context) {
        if session.user == .nobody {
            session.user = options.userID.flatMap(Identifier.init(parsing:)) ?? Identifier(using: &context.random)
        }
        tag = session.user.tag
        context.note(.addressable(context.symbol(session.user.text)))
    }

    private mutating func start(as name: Bytes?, _ profile: Profile, _ context: inout Context) {
        do throws(SDKError) {
            guard state == .stopped else { throw state == .started ? .alreadyStarted : .startInProgress }
            if let obstacle = options.obstacle { throw obstacle }
            guard let user = name.map(Identifier.init(parsing:)) ?? session.user, user != .nobody else {
                throw .invalidUserId
            }
            guard user == session.user || !session.isClaimed else { throw .inconsistentUserId }
            guard isPowered else { throw .blePoweredOff }
            (self.profile, limits) = (profile, options.limits(of: profile))
            if user != session.user {
                session.user = user
                introduce(&context)
            }
        } catch {
            return context.emit(PhoneEvent.didFailToStart, because: error)
        }
        let flaw = license.flaw(at: context.unixTime)
        guard let flaw, beginLicenseCheck(for: flaw, &context) else { return finishStarting(unless: flaw, &context) }
        state.move(to: .starting, &context)
    }

    mutating func finishStarting(unless error: SDKError?, _ context: inout Context) {
        if let error {
            state.move(to: .stopped, &context)
            return context.emit(PhoneEvent.didFailToStart, because: error)
        }
        (session.isClaimed, license.lastUsed) = (true, context.unixTime)
        state.move(to: .started, &context)
        context.note(.subscribed(channel: context.symbol(text: Mode.broadcast.rawValue)))
        context.emit(
            Event(PhoneEvent.didStart.kind, context.symbol(session.user.text), context.symbol(text: profile.rawValue)))
        dropExpired(&context)
        context.startRadio(service: options.service)
    }

    private var obstacleToStopping: SDKError { state == .starting ? .startInProgress : .serviceNotStarted }

    private mutating func stop(_ context: inout Context) {
        context.stopRadio()
        // Its radio is off, so there is nobody else to ask for what it awaits.
        for peer in peers.indices { peers[peer].exchange = Exchange() }
        requested = NumberMap()
        for peer in peers.indices.reversed() { lose(peer, &context) }
        license.lastUsed = max(license.lastUsed, context.unixTime)
        context.note(.unsubscribed(channel: context.symbol(text: Mode.broadcast.rawValue)))
        state.move(to: .stopped, &context)
        context.emit(Event(PhoneEvent.didStop.kind))
    }

    private mutating func destroySession(_ context: inout Context) {
        guard state != .starting else {
            return context.emit(PhoneEvent.didFailToDestroySession, because: .startInProgress)
        }
        if state == .started { stop(&context) }
        session = Session()
        introduce(&context)
        context.emit(Event(PhoneEvent.didDestroySession.kind))
    }
}
