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
        session.subscriptions.set((subject, request.request), for: subject.key)
        if isNew { announce(.add, of: subject, for: session, &context) }
        // Another member may have heard of a commit sooner than this one.
        guard !isAhead(request) else { return parked.append((session, request, ClusterConfiguration.lagLimit)) }
        answer(request, of: session, &context)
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
        session.replays.removeAll { $0.subject == subject }
        if !parked.isEmpty { parked.removeAll { $0.session === session && $0.request.subject == subject } }
        let group = options.configuration.group(of: subject)
        guard let subscriberList = galleries[group][subject] else { return }
        subscriberList.sessions.remove(session.stream.key)
        if subscriberList.sessions.keys.isEmpty { galleries[group].remove(subject) }
    }

    /// A position that is still out of reach when the wait is over is none of this cluster's.
    func answerParked(afterBeats beats: Int, _ context: inout Context) {
        for (session, request, beatsLeft) in exchange(&parked, with: []) where session.stage != .over {
            if isAhead(request), beatsLeft > beats {
                parked.append((session, request, beatsLeft - beats))
            } else {
                answer(request, of: session, &context)
            }
        }
    }

    private func isAhead(_ request: Subscribe) -> Bool {
        request.mode == .resume
            && request.position > cluster.replica(of: request.subject).archive.head(of: request.subject)
    }

    private func answer(_ request: Subscribe, of session: Session, _ context: inout Context) {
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
        let kind: Delivery.Kind = answer.outcome == .sync ? .recovered : .historical
        session.replays.append(Session.Replay(subject: subject, position: answer.position, head: head, kind: kind))
        replay(to: session, &context)
    }

    func snapshot(of subject: Bytes) -> Delivery? {
        options.has(.noSnapshot)
            ? nil
            : cluster.replica(of: subject).archive.snapshot(of: subject).map { Delivery(kind: .snapshot, message: $0) }
    }

    /// One that leaves the client at the head, with no messages to show for it, comes with the snapshot.
    private func send(_ answer: Subscribed, to session: Session, _ context: inout Context) {
        let snapshot = answer.outcome != .sync && answer.position == answer.head ? snapshot(of: answer.subject) : nil
        send([.subscribed(answer)] + (snapshot.map { [.message($0)] } ?? []), to: session, &context)
    }

    /// Sends what the session's replays have room for. One that has reached its subject's head joins the list of subscribers.
    func replay(to session: Session, _ context: inout Context) {
        guard !session.replays.isEmpty else { return }
        var unfinished: [Session.Replay] = []
        for var replay in session.replays {
            let replica = cluster.replica(of: replay.subject)
            let run = replica.archive.run(of: replay.subject, after: replay.position, at: context.now)
            for item in run ?? [] {
                guard session.hasRoom(context) else { break }
                let kind = item.message.position <= replay.head ? replay.kind : .update
                send(.message(Delivery(kind: kind, message: item.message)), to: session, &context)
                replay.position = item.message.position
            }
            let head = replica.archive.head(of: replay.subject)
            // The cache has moved on faster than the client reads.
            if run == nil { resync(session, on: replay.subject, at: head, &context) }
            guard run == nil || replay.position == head else {
                unfinished.append(replay)
                continue
            }
            let subscriberList = galleries[replica.group][replay.subject] ?? Subscribers(of: replay.subject, at: head)
            galleries[replica.group].set(subscriberList, for: subscriberList.subject)
            subscriberList.sessions.set(session, for: session.stream.key)
        }
        session.replays = unfinished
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
        let frames: [Frame] = [.message(Delivery(message: message))]
        var packed = EncodedFrames(frames[0].encoded)
        for session in subscriberList.sessions.values {
            send(&packed, holding: frames, mayDrop: !message.isGuaranteed, to: session, &context)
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
