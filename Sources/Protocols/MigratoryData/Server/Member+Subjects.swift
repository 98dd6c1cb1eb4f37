import SquallCore
import SquallWeb

/// Subscriptions: how each starts from a snapshot, from history or from where it left off, and then keeps up.
extension Member {
    func subscribe(_ session: Session, _ request: Subscribe, _ context: inout Context) {
        let (subject, isNew) = (request.subject.compacted, session.subscriptions[request.subject.key] == nil)
        guard subject.isSubject, session.grant.permissions.allowsSubscribing(to: subject),
            !isNew || session.subscriptions.count < options.subjectLimit
        else { return deny(subject, request: request.request, to: session, &context) }
        if !isNew { stopSending(subject, to: session) }
        subscribeCount += 1
        session.subscriptions.set(
            Session.Subscription(subject: subject, request: request.request, serial: subscribeCount), for: subject.key)
        if isNew { announce(.add, of: subject, for: session, &context) }
        // Another member may have heard of a commit sooner than this one.
        guard request.mode != .resume || request.position <= head(of: subject) else {
            return parked.add(request, of: session, serial: subscribeCount)
        }
        answer(request, of: session, serial: subscribeCount, &context)
    }

    func unsubscribe(_ session: Session, from subject: Bytes, _ context: inout Context) {
        guard session.subscriptions.remove(subject.key) != nil else { return }
        stopSending(subject, to: session)
        announce(.remove, of: subject, for: session, &context)
    }

    func deny(_ subject: Bytes, request: Int, to session: Session, _ context: inout Context) {
        unsubscribe(session, from: subject, &context)
        send(.subscribed(Subscribed(request: request, outcome: .denied, subject: subject)), to: session, &context)
    }

    func stopSending(_ subject: Bytes, to session: Session) {
        let group = options.configuration.group(of: subject)
        guard let subscriberList = galleries[group][subject] else { return }
        subscriberList.sessions.remove(session.stream.key)
        if subscriberList.sessions.keys.isEmpty { galleries[group].remove(subject) }
    }

    /// Answers those that these subjects have caught up with.
    func answerParked(on subjects: [Bytes], _ context: inout Context) {
        answer(subjects.flatMap { parked.remove(of: $0, upTo: head(of: $0)) }, &context)
    }

    /// At each heartbeat. A position that is still out of reach when the wait is over is none of this cluster's.
    func answerOverdueParked(_ context: inout Context) { answer(parked.beat(), &context) }

    private func answer(_ items: [ParkedSubscribes.Item], _ context: inout Context) {
        guard !items.isEmpty else { return }
        for item in items.sorted(by: { $0.serial < $1.serial }) where item.isWanted {
            answer(item.request, of: item.session, serial: item.serial, &context)
        }
    }

    private func head(of subject: Bytes) -> Position { cluster.replica(of: subject).archive.head(of: subject) }

    private func answer(_ request: Subscribe, of session: Session, serial: Int, _ context: inout Context) {
        let (subject, replica) = (request.subject, cluster.replica(of: request.subject))
        let head = replica.archive.head(of: subject)
        var answer = Subscribed(
            request: request.request, outcome: .resync, position: head, head: head, subject: subject)
        switch request.mode {
        case .new:
            let count = options.has(.shortHistory) ? max(request.history - 1, 0) : request.history
            answer.outcome = .new
            answer.position =
                replica.archive.history(of: subject, count: count, at: context.now).first?.message.previous ?? head
        case .resume where options.configuration.isGuaranteed && !options.has(.alwaysResync):
            if replica.archive.run(of: subject, after: request.position, at: context.now) != nil {
                (answer.outcome, answer.position) = (.sync, request.position)
            } else if options.has(.falseSync) {
                answer.outcome = .sync
            }
        case .resume, .lost:
            break
        }
        send(answer, to: session, &context)
        replay(to: session, &context)
        start(Session.Replay(after: answer, serial: serial), to: session, &context)
    }

    func snapshot(of subject: Bytes) -> Delivery? {
        options.has(.noSnapshot)
            ? nil
            : cluster.replica(of: subject).archive.snapshot(of: subject).map { Delivery(kind: .snapshot, message: $0) }
    }

    /// One that leaves the client at the head, with no messages to show for it, comes with the snapshot. The two arrive
    /// together or not at all.
    private func send(_ answer: Subscribed, to session: Session, _ context: inout Context) {
        let snapshot = answer.outcome != .sync && answer.position == answer.head ? snapshot(of: answer.subject) : nil
        var packed = EncodedFrames(
            snapshot.map { "\(answer.framed(as: .subscribed))\($0.framed(as: .message))" }
                ?? answer.framed(as: .subscribed))
        guard let bytes = admit(&packed, mayDrop: false, to: session, &context) else { return }
        context.willSend(Frame.subscribed(answer).summary, on: session.stream)
        if let snapshot { context.willSend(snapshot.summary, on: session.stream) }
        write(bytes, to: session, &context)
    }

    /// Sends what the session's replays have room for. All are looked at only if a cache may have left one behind.
    func replay(to session: Session, _ context: inout Context) {
        guard let backlog = session.backlog else { return }
        guard backlog.cacheLosses == cluster.cacheLosses, context.now <= backlog.expiry else {
            session.backlog = nil
            while let replay = backlog.replays.popFirst() { start(replay, to: session, &context) }
            return
        }
        while session.hasRoom(context), let replay = backlog.replays.first {
            if let expiry = advance(replay, to: session, &context) {
                backlog.expiry = min(backlog.expiry, expiry)
                return
            }
            _ = backlog.replays.removeFirst()
        }
        if backlog.replays.isEmpty { session.backlog = nil }
    }

    private func start(_ replay: Session.Replay, to session: Session, _ context: inout Context) {
        guard let expiry = advance(replay, to: session, &context) else { return }
        let backlog = session.backlog ?? Session.Backlog(cacheLosses: cluster.cacheLosses)
        backlog.replays.append(replay)
        backlog.expiry = min(backlog.expiry, expiry)
        session.backlog = backlog
    }

    /// One that reaches its subject's head joins the list of subscribers. If it runs out of room first, this returns
    /// how long its next message stays in the cache.
    private func advance(_ replay: Session.Replay, to session: Session, _ context: inout Context) -> Instant? {
        guard session.wants(replay.subject, serial: replay.serial) else { return nil }
        let replica = cluster.replica(of: replay.subject)
        let run = replica.archive.run(of: replay.subject, after: replay.position, at: context.now)
        for item in run ?? [] {
            guard session.hasRoom(context) else { return replica.archive.expiry(of: item) }
            let kind = item.message.position <= replay.head ? replay.kind : .update
            send(.message(Delivery(kind: kind, message: item.message)), to: session, &context)
            replay.position = item.message.position
        }
        let head = replica.archive.head(of: replay.subject)
        // The cache has moved on faster than the client reads.
        if run == nil { resync(session, on: replay.subject, at: head, &context) }
        let known = galleries[replica.group][replay.subject]
        let subscriberList = known ?? Subscribers(of: replay.subject, at: head)
        if known == nil { galleries[replica.group].set(subscriberList, for: replay.subject) }
        subscriberList.sessions.set(session, for: session.stream.key)
        return nil
    }

    func broadcast(_ message: Message, in group: Int, _ context: inout Context) {
        // After a gap, the list of subscribers gets a resync instead.
        guard let subscriberList = galleries[group][message.publication.subject],
            subscriberList.position == message.previous
        else {
            return
        }
        subscriberList.position = message.position
        guard !options.has(.skipUpdates) || message.position.number % 5 != 4 else { return }
        let delivery = Delivery(message: message)
        var packed = EncodedFrames(delivery.framed(as: .message))
        for session in subscriberList.sessions.values {
            guard let bytes = admit(&packed, mayDrop: !message.isGuaranteed, to: session, &context) else { continue }
            context.willSend(delivery.summary, on: session.stream)
            write(bytes, to: session, &context)
        }
    }

    /// Tells those whose subject has moved on without them.
    func resyncGalleries(in group: Int, _ context: inout Context) {
        for subscriberList in galleries[group].values {
            let head = cluster.replicas[group].archive.head(of: subscriberList.subject)
            guard subscriberList.position != head else { continue }
            subscriberList.position = head
            for session in subscriberList.sessions.values {
                resync(session, on: subscriberList.subject, at: head, &context)
            }
        }
    }

    private func resync(_ session: Session, on subject: Bytes, at head: Position, _ context: inout Context) {
        let request = session.subscriptions[subject.key]?.request ?? 0
        let answer = Subscribed(request: request, outcome: .resync, position: head, head: head, subject: subject)
        send(answer, to: session, &context)
    }
}
