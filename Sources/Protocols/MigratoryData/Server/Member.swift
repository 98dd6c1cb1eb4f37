import SquallCodecs
import SquallCore
import SquallWeb

/// A running server. This file keeps the sessions, and its extensions their transports, subjects, tokens and REST.
final class Member {
    /// Who is to hear what became of a publication.
    enum Publisher {
        case session(Session)
        case rest(Produce)
    }

    /// How long a client may be silent. One that works pings three times as often.
    private static var silenceLimit: Interval { Client.pingInterval * 3 }

    let cluster: Cluster
    let options: ServerOptions
    var sockets: WebSocketServer<Session>
    /// The sessions of the HTTP transport, by their ids; and those of them that may have frames to send.
    var pollers: NumberMap<Session> = NumberMap()
    var stirred: Fifo<Session> = Fifo()
    /// Connections whose REST request has no answer yet, and those that may have a request behind one just answered.
    var held: Set<StreamID> = []
    var released: Fifo<StreamID> = Fifo()

    /// By group.
    var galleries: [OrderedTable<Bytes, Subscribers>]
    var parked: ParkedSubscribes = ParkedSubscribes()
    var subscribeCount: Int = 0
    /// By the keys of the publications' ids.
    var publishers: OrderedTable<Int, Publisher> = OrderedTable()
    /// The id of the latest publication that came through REST.
    var produced: Publication.ID
    var tokenAlarms: TimerHeap<TokenAlarm> = TimerHeap()

    private var lobby: [(session: Session, hello: Hello)] = []
    private var service: Cluster.Service = .starting
    private var admitted: Int = 0

    init(_ cluster: Cluster, _ context: inout Context) {
        self.cluster = cluster
        options = cluster.options
        sockets = WebSocketServer(
            http: HTTPServer(bodyLimit: options.readLimit, cors: options.cors), buffers: options.buffers,
            messageLimit: options.readLimit)
        galleries = cluster.replicas.map { _ in OrderedTable() }
        produced = Publication.ID(publisher: context.random.integer(below: BinaryReader.numberLimit))
    }

    func takeTurn(_ context: inout Context, _ work: (Member, inout Context) -> Void) {
        cluster.checkForLongSleep(&context)
        readNews(&context)
        work(self, &context)
        readNews(&context)
        while attendToOneConnection(&context) { readNews(&context) }
    }

    /// The galleries must have had all that the archives hold before anybody joins one.
    func readNews(_ context: inout Context) {
        guard !cluster.news.isEmpty else { return }
        var shaken: [Int] = []
        var moved: [Bytes] = []
        while let news = cluster.news.popFirst() {
            switch consume news {
            case .committed(let message, let group):
                broadcast(message, in: group, &context)
                if !parked.isEmpty { moved.append(message.publication.subject) }
            case .leapt(let group): shaken.append(group)
            case .settled(let publication, let result): settle(publication, as: result, &context)
            case .service(let next): serviceChanged(to: next, &context)
            case .elected(let group, let epoch):
                context.emit(
                    Event(Server.elected.kind, context.symbol(Bytes(decimal: group)), data: Bytes(decimal: epoch)))
            case .missed(let message, let token):
                let (subject, content) = (message.publication.subject, message.publication.plainContent ?? Bytes())
                context.emit(
                    Event(
                        Server.offlineNotification.kind, context.symbol(subject), context.symbol(token), data: content))
            }
        }
        for group in shaken { resyncGalleries(in: group, &context) }
        if !parked.isEmpty { answerParked(on: shaken.isEmpty ? moved : parked.subjects, &context) }
    }

    private func serviceChanged(to next: Cluster.Service, _ context: inout Context) {
        service.move(to: next, &context)
        for (session, hello) in lobby where session.stage == .lobby { greet(session, hello, &context) }
        lobby = []
        guard next == .fenced else { return }
        // Clients send what is unanswered to another member.
        for session in sockets.sessions { close(session, code: 1013, &context) }
        for case .rest(let produce) in publishers.values { answer(produce, with: .failed, &context) }
        publishers = OrderedTable()
    }

    // MARK: Frames

    func take(_ payload: Bytes, from session: Session, _ context: inout Context) {
        var reader = FrameReader(payload)
        do {
            while session.stage != .over, let frame = try reader.next() {
                context.didReceive(frame.summary)
                take(frame, from: session, &context)
                readNews(&context)
            }
        } catch {
            close(session, code: 1002, &context)
        }
    }

    private func take(_ frame: Frame, from session: Session, _ context: inout Context) {
        switch (frame, session.stage) {
        case (.ping, _): break
        case (.hello(let hello), .awaitingHello): greet(session, hello, &context)
        case (.subscribe(let request), .admitted): subscribe(session, request, &context)
        case (.unsubscribe(let subject), .admitted):
            if !options.has(.ignoreUnsubscribe) { unsubscribe(session, from: subject, &context) }
        case (.publish(let publication), .admitted):
            publish(publication, by: .session(session), permissions: session.grant.permissions, &context)
        case (.token(let token), .admitted): replaceToken(of: session, with: token, &context)
        case (.externalToken(let token), .admitted): setExternalToken(of: session, to: token, &context)
        default: close(session, code: 1002, &context)
        }
    }

    private func greet(_ session: Session, _ hello: Hello, _ context: inout Context) {
        guard hello.version == Hello.currentVersion else {
            return turnAway(session, .denied, "UNKNOWN_VERSION", &context)
        }
        guard service != .starting else {
            session.stage = .lobby
            return lobby.append((session, hello))
        }
        guard service == .serving else { return turnAway(session, .unavailable, "FENCED", &context) }
        guard admitted < options.maxConnections else { return turnAway(session, .unavailable, "FULL", &context) }
        do {
            try present(hello.token, for: session, &context)
        } catch {
            return turnAway(session, .denied, error.rawValue, &context)
        }
        session.stage = .admitted
        admitted += 1
        context.note(.sessionsChanged(by: 1))
        let welcome = Welcome(
            reason: options.entitlement.mode == .jwt ? Bytes(TokenStatus.valid.rawValue) : Bytes(),
            cluster: options.configuration.name, delivery: options.configuration.delivery,
            session: session.poll?.id ?? 0,
            keepAliveMilliseconds: options.keepAlive.wholeMilliseconds, sizeLimit: options.sizeLimit.bytes)
        send(.welcome(welcome), to: session, &context)
        setExternalToken(of: session, to: hello.externalToken, &context)
    }

    private func turnAway(_ session: Session, _ verdict: Welcome.Verdict, _ reason: String, _ context: inout Context) {
        send(.welcome(Welcome(verdict: verdict, reason: Bytes(reason))), to: session, &context)
        close(session, code: verdict == .denied ? 1008 : 1013, &context)
    }

    /// The session's timer, which keeps an idle client's link alive and gives up on a silent one.
    func checkOn(_ session: Session, _ context: inout Context) {
        guard context.now - session.lastHeard < Self.silenceLimit else { return close(session, code: 1001, &context) }
        if context.now - session.lastSent >= options.keepAlive {
            session.lastSent = context.now
            // What is still queued will do as well as a ping.
            let isIdle = session.hasRoom(context) && session.poll?.outbox.isEmpty != false
            if session.stage == .admitted, isIdle, !options.has(.noKeepAlive) { send(.ping, to: session, &context) }
        }
        setTimer(of: session, &context)
    }

    func setTimer(of session: Session, _ context: inout Context) {
        let due = min(session.lastSent + options.keepAlive, session.lastHeard + Self.silenceLimit)
        context.setTimer(on: session.stream, after: due - context.now)
    }

    // MARK: Publishing

    func publish(
        _ publication: Publication, by publisher: Publisher, permissions: Permissions, _ context: inout Context
    ) {
        publishers.set(publisher, for: publication.id.key)
        var refusal = options.has(.acceptAnyMessage) ? nil : publication.flaw(limit: options.sizeLimit)
        if publication.subject.isSubject, !permissions.allowsPublishing(on: publication.subject) { refusal = .denied }
        if let refusal = refusal ?? (service == .fenced ? .failed : nil) {
            return settle(publication, as: refusal, &context)
        }
        cluster.publish(publication, &context)
    }

    private func settle(_ publication: Publication, as result: PublishResult, _ context: inout Context) {
        switch publishers.remove(publication.id.key) {
        case .session(let session):
            var ack = PublishAck(number: publication.id.number, result: result)
            if result == .accepted,
                let place = cluster.replica(of: publication.subject).archive.place(of: publication.id)
            {
                (ack.stamp, ack.position, ack.subject) = (place.stamp, place.position, publication.subject)
            }
            send(.publishAck(ack), to: session, &context)
        case .rest(let produce): answer(produce, with: result, &context)
        case nil: break
        }
    }

    // MARK: Ending

    func end(_ session: Session, _ context: inout Context) {
        let wasAdmitted = session.stage == .admitted
        session.stage = .over
        session.backlog = nil
        sockets.removeSession(on: session.stream)
        if let poll = session.poll { pollers.remove(poll.id) }
        guard wasAdmitted else { return }
        admitted -= 1
        context.note(.sessionsChanged(by: -1))
        for subject in session.subjects { stopSending(subject, to: session) }
        announce(.offline, for: session, &context)
    }
}
