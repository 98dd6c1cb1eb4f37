import SquallCore
import SquallWeb

/// The client SDK. This file keeps the connection, and its extensions the subscriptions and the publications.
struct Client: Machine, ValueMachine {
    typealias State = MigratoryData.Client.State

    enum Timer: UInt8, TimerName {
        case reconnect, publish
    }

    static var pingInterval: Interval { .seconds(20) }

    private var connection: Connection = .disconnected
    private(set) var lastHeard: Instant = .start
    /// By the keys of their subjects.
    var subscriptions: SubjectMap<Subscription> = SubjectMap()
    private(set) var options: ClientOptions
    /// It changes with every message, and so lies outside the enum, where that would copy it.
    private(set) var line: ServerConnection?
    /// What the latest server to welcome it said.
    private(set) var welcome: (cluster: Bytes, isGuaranteed: Bool, sizeLimit: ByteCount) = (
        Bytes(), true, Publication.contentLimit
    )
    var lastRequest: Int = 0
    /// Subscriptions whose server has yet to catch them up.
    var unsettled: Int = 0
    var lastPublication: Publication.ID = Publication.ID()
    /// By their numbers.
    var unanswered: NumberMap<Unanswered> = NumberMap()
    /// None below this number is unanswered. Deadlines come in the order of the numbers.
    var firstUnexpired: Int = 0

    private var token: Bytes = Bytes()
    private var closing: ClosingSockets = ClosingSockets()

    init(_ settings: Settings) { options = ClientOptions(settings) }

    var state: State { connection.state }

    mutating func perform(_ command: Command, _ context: inout Context) {
        switch command {
        case .connect: if state == .disconnected || state == .paused { start(&context) }
        case .resume: if state == .paused { start(&context) }
        case .pause: if state != .disconnected { stop(in: .paused, &context) }
        case .disconnect:
            unsubscribeFromAll(&context)
            stop(in: .disconnected, &context)
            failPublications(where: { _ in true }, &context)
        case .subscribe(let subjects, let history):
            for subject in subjects { subscribe(to: subject, history: history, &context) }
        case .unsubscribe(let subjects): for subject in subjects { unsubscribe(from: subject, &context) }
        case .listSubjects: listSubjects(&context)
        case .publish(let publication, let hasOwnClosure): publish(publication, hasOwnClosure: hasOwnClosure, &context)
        case .configure(let changes): configure(changes, &context)
        case .setHeader(let name, let value):
            options = options.withHeader(name, value)
            line?.setHeaders(options.headers)
            if line != nil { reportRefusedHeaders(&context) }
        }
    }

    mutating func timerFired(_ timer: Timer, _ context: inout Context) {
        switch timer {
        case .reconnect: dial(&context)
        case .publish: expirePublications(&context)
        }
    }

    mutating func handle(_ input: Input, _ context: inout Context) {
        switch input {
        case .received(let stream, let bytes):
            guard let isDown = line?.append(bytes, on: stream) else { return closing.handle(input, &context) }
            // Answers on the way up say nothing of the way down.
            if isDown { lastHeard = context.now }
            while let arrival = line?.next(&context) {
                switch consume arrival {
                case .payload(let payload): read(payload, &context)
                case .ended: lose("it was closed", &context)
                }
            }
        case .expired(line?.stream):
            checkLine(&context)
        case .closed(let stream, let reason) where line?.carries(stream) == true:
            lose(reason.rawValue, &context)
        case .reachability(false):
            lose("the network is gone", &context)
        default:
            closing.handle(input, &context)
        }
    }

    func send(_ frame: Frame, _ context: inout Context) {
        log(.trace, "sending \(frame.kind.rawValue)", &context)
        line?.send(frame, &context)
    }

    func log(
        _ level: ClientOptions.LogLevel, _ text: @autoclosure () -> Bytes, _ context: inout Context
    ) {
        guard options.logLevel.verbosity >= level.verbosity else { return }
        context.emit(Event(ClientEvent.log.kind, context.symbol(text: level.rawValue), data: text()))
    }

    // MARK: Connecting

    private mutating func start(_ context: inout Context) {
        reportRefusedHeaders(&context)
        dial(&context)
    }

    private func reportRefusedHeaders(_ context: inout Context) {
        for name in options.refusedHeaders {
            context.emitError(code: "reserved_header", "the transport sets \(name) itself, so yours is left out")
        }
    }

    private mutating func dial(_ context: inout Context) {
        var outage = connection.outage
        let server = options.servers.draw(avoiding: &outage.shunned, using: &context.random)
        if token.isEmpty || options.renewsToken { token = options.token(at: context.unixTime) }
        connection.move(to: .connecting(outage, hasNewTokens: false), &context)
        context.note(.connectAttempted)
        let hello = Hello(token: token, externalToken: options.externalToken)
        let line = ServerConnection(to: server, options: options, hello: .hello(hello), &context)
        self.line = line
        context.rely(on: line.server.node, through: line.stream)
        context.setTimer(on: line.stream, after: options.connectTimeout)
        let host = context.host(of: line.server)
        log(.debug, "dialling \(host)", &context)
    }

    private mutating func read(_ payload: Bytes, _ context: inout Context) {
        var reader = FrameReader(payload)
        do {
            while state == .connected || state == .connecting, let raw = try reader.nextRaw() {
                guard let outline = raw.outline else {
                    take(try raw.frame(), &context)
                    continue
                }
                context.didReceive((try? raw.frame().summary) ?? MessageSummary(raw.kind))
                log(.trace, "received \(raw.kind.rawValue)", &context)
                if state == .connected { take(outline, in: raw.body, &context) }
            }
        } catch {
            log(.error, "the server \(error.complaint)", &context)
            lose("a frame was malformed", &context)
        }
    }

    private mutating func take(_ frame: Frame, _ context: inout Context) {
        context.didReceive(frame.summary)
        log(.trace, "received \(frame.kind.rawValue)", &context)
        switch frame {
        case .welcome(let welcome):
            if case .connecting(_, let hasNewTokens) = connection {
                take(welcome, hasNewTokens: hasNewTokens, &context)
            }
        case _ where state != .connected: break
        case .subscribed(let answer): take(answer, &context)
        case .publishAck(let ack): settle(ack.number, as: ack.result, &context)
        case .tokenStatus(let status):
            if let code = Status(rawValue: status.rawValue) { context.emit(code, Bytes(code.rawValue)) }
            if status == .toExpire, options.renewsToken { renewToken(&context) }
        default: break
        }
    }

    private mutating func take(_ answer: Welcome, hasNewTokens: Bool, _ context: inout Context) {
        guard let line, answer.verdict != .unavailable else {
            return lose("it is \(answer.reason.text.lowercased())", &context)
        }
        let host = context.host(of: line.server)
        context.emit(.serverUp, host)
        context.emit(answer.verdict == .ok ? .connectOK : .connectDeny, answer.reason)
        guard answer.verdict == .ok else { return lose("it denied the token", isServerUp: true, &context) }
        log(.info, "connected to \(host)", &context)
        line.join(session: answer.session)

        // The last word may have come a whole keep-alive before the link fell silent.
        let keepAlive = Interval(seconds: Double(answer.keepAliveMilliseconds) / 1000)
        let silenceLimit: Interval =
            .seconds(30) + keepAlive + context.random.interval(below: max(.seconds(10) - keepAlive, .zero))
        context.setTimer(on: line.stream, after: Self.pingInterval)
        context.note(.connected)
        connection.move(to: .connected(silenceLimit: silenceLimit, nextPing: context.now + Self.pingInterval), &context)

        let isSameCluster = answer.cluster == welcome.cluster
        welcome = (
            isSameCluster ? welcome.cluster : answer.cluster.compacted, answer.delivery == .guaranteed,
            ByteCount(answer.sizeLimit)
        )
        if hasNewTokens {
            for frame in [Frame.token(token), .externalToken(options.externalToken)] { send(frame, &context) }
        }
        resubscribe(isSameCluster: isSameCluster, &context)
        resendPublications(&context)
    }

    // MARK: Tokens and other options

    private mutating func configure(_ changes: Settings, _ context: inout Context) {
        options = options.changed(by: changes)
        for name in changes.values.keys.sorted() {
            context.emit(Event(ClientEvent.optionSet.kind, context.symbol(text: name)))
        }
        func isChanged(_ field: Field) -> Bool { changes.values[field.name] != nil }
        if isChanged(ClientOptions.token.field) || isChanged(ClientOptions.jwt.field) { renewToken(&context) }
        if isChanged(ClientOptions.externalToken.field) { present(.externalToken(options.externalToken), &context) }
    }

    private mutating func renewToken(_ context: inout Context) {
        token = options.token(at: context.unixTime)
        present(.token(token), &context)
    }

    /// Tells the server of a new token: now, or after its welcome if the hello had the old one.
    private mutating func present(_ token: Frame, _ context: inout Context) {
        switch connection {
        case .connected: send(token, &context)
        case .connecting(let outage, _): connection = .connecting(outage, hasNewTokens: true)
        case .disconnected, .reconnecting, .paused: break
        }
    }

    // MARK: Losing and leaving

    /// The line's timer bounds an attempt, and then sends pings and listens for silence.
    private mutating func checkLine(_ context: inout Context) {
        guard let stream = line?.stream, case .connected(let silenceLimit, var nextPing) = connection else {
            return lose("it did not answer", &context)
        }
        let deadline = options.has(.noFailureDetection) ? .never : lastHeard + silenceLimit
        guard context.now < deadline else {
            return lose("it fell silent", isQuiet: true, &context)
        }
        if context.now >= nextPing {
            nextPing = context.now + Self.pingInterval
            connection = .connected(silenceLimit: silenceLimit, nextPing: nextPing)
            send(.ping, &context)
        }
        context.setTimer(on: stream, after: min(deadline, nextPing) - context.now)
    }

    private mutating func lose(
        _ reason: String, isServerUp: Bool = false, isQuiet: Bool = false, _ context: inout Context
    ) {
        guard let line = line.take() else { return }
        line.abort(&context)
        let host = context.host(of: line.server)
        var outage = connection.outage
        if isQuiet { outage.isQuiet = true }
        outage.shunned.append(line.server.node)
        outage.retries += 1
        context.note(state == .connected ? .disconnected(deliberately: false) : .attemptFailed)
        if state != .connected, !isServerUp {
            outage.failures += 1
            if outage.failures == options.patience { context.emit(.serverDown, host) }
        }
        var wait = options.schedule.wait(
            beforeRetry: options.has(.noBackoff) ? 1 : outage.retries, chance: context.random.fraction())
        if outage.isQuiet { wait = max(wait, ReconnectSchedule.cautiousWait) }
        log(.warn, "lost \(host): \(reason); retry \(outage.retries) in \(wait.description)", &context)
        context.setTimer(Timer.reconnect, after: wait)
        connection.move(to: .reconnecting(outage), &context)
        failPublications(where: \.isSpent, &context)
    }

    private mutating func stop(in next: Connection, _ context: inout Context) {
        line.take()?.close(&closing, &context)
        context.cancelTimer(Timer.reconnect)
        context.note(.disconnected(deliberately: true))
        connection.move(to: next, &context)
        failPublications(where: \.isSpent, &context)
    }
}
