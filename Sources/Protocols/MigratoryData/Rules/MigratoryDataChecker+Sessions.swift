import SquallCore
import SquallWeb

/// What a server tells one client, held against what that client asked for.
extension MigratoryDataChecker {
    /// Publishes of one session that are followed until their answer.
    private static var publishLimit: Int { 65_536 }

    mutating func read(
        _ payload: Bytes, from side: Side, in session: SessionView, on slot: Int, _ context: inout RuleContext
    ) {
        guard case .server = side, !payload.isEmpty, payload.isSameRange(as: broadcast.payload) else {
            return readFrames(payload, from: side, in: session, on: slot, &context)
        }
        context.exercise(MigratoryDataRule.syntax, by: session.party)
        judge(broadcast, in: session, &context)
    }

    @inline(never) private mutating func readFrames(
        _ payload: Bytes, from side: Side, in session: SessionView, on slot: Int, _ context: inout RuleContext
    ) {
        var (reader, count, update) = (FrameReader(payload), 0, Broadcast?.none)
        do {
            while let frame = try reader.next() {
                count += 1
                let isClient = if case .client = side { true } else { false }
                let isOwn = isClient ? frame.isForClientToSend : frame.isForServerToSend
                check(
                    isOwn, .syntax, by: side, "sent \(frame.kind.rawValue), which is the other side's to send",
                    on: slot, &context)
                guard isOwn else { continue }
                if isClient {
                    clientSent(frame, in: session, &context)
                } else {
                    update = serverSent(frame, in: session, &context)
                }
            }
        } catch {
            return check(false, .syntax, by: side, error.complaint, on: slot, &context)
        }
        guard count == 1, let update else { return }
        broadcast = update
        broadcast.payload = payload
    }

    private mutating func clientSent(_ frame: Frame, in session: SessionView, _ context: inout RuleContext) {
        switch frame {
        case .hello(let hello): session.present(hello.token)
        case .token(let token): session.present(token)
        case .ping: checkArrearsIfSettled(of: session, &context)
        case .subscribe(let request):
            let earlier = session.threads[request.subject.key]
            let thread = SessionView.SubjectProgress(
                subject: session.server.cluster.subject(request.subject), position: earlier?.position ?? .start,
                request: request.request,
                resumesFrom: request.mode == .resume ? request.position : nil,
                isAllowed: session.permissions.contains { $0.allowsSubscribing(to: request.subject) })
            session.threads.set(thread, for: request.subject.key)
        case .unsubscribe(let subject):
            session.threads.update(subject.key) { [now = context.now] in
                ($0.leftAt, $0.owedSince) = (min($0.leftAt, now), .never)
            }
        case .publish(let publication) where session.publishes.count < Self.publishLimit:
            let publish = SessionView.Publish(
                id: publication.id, subject: publication.subject.compacted,
                isGuaranteed: publication.qos == .guaranteed
                    && session.server.options?.configuration.isGuaranteed == true,
                isValid: session.server.options.flatMap { publication.flaw(limit: $0.sizeLimit) } == nil,
                isAllowed: session.permissions.contains { $0.allowsPublishing(on: publication.subject) })
            // Which of two with one number an answer is for, nobody can tell.
            let isSecond = session.publishes.remove(publication.id.number) != nil
            if !isSecond { session.publishes.set(publish, for: publication.id.number) }
        default: break
        }
    }

    /// Returns a guaranteed message that is sent as part of its subject's run.
    private mutating func serverSent(_ frame: Frame, in session: SessionView, _ context: inout RuleContext)
        -> Broadcast?
    {
        switch frame {
        case .welcome(let welcome) where welcome.verdict == .ok:
            check(
                !session.permissions.isEmpty, .entitled, "let in a token that is not valid", in: session, &context)
            guard !session.isSocket else { break }
            session.id = welcome.session
            pollers[pollerID(welcome.session, on: session.slot)] = session
        case .subscribed(let answer): judge(answer, in: session, &context)
        case .publishAck(let ack): judge(ack, in: session, &context)
        case .ping: checkArrears(of: session, asOf: tracker.writtenSince(.server, on: session.slot), &context)
        case .message(let delivery):
            let (message, key) = (delivery.message, delivery.message.publication.subject.key)
            guard message.isGuaranteed else {
                checkSubscribed(leftAt: session.threads[key]?.leftAt, in: session, &context)
                break
            }
            let known = ClusterView.Subject.Known(
                position: message.position, stamp: message.stamp, seen: context.now, id: message.publication.id,
                previous: message.previous)
            record(known, of: message.publication.subject, in: session, &context)
            guard delivery.kind != .snapshot else { break }
            let update = Broadcast(key: key, previous: message.previous, position: message.position)
            judge(update, in: session, &context)
            return update
        default: break
        }
        return nil
    }

    private mutating func judge(
        _ update: borrowing Broadcast, in session: SessionView, _ context: inout RuleContext
    ) {
        let last = session.threads.update(update.key) { thread in
            defer { thread.position = max(thread.position, update.position) }
            return (position: thread.position, leftAt: thread.leftAt)
        }
        checkSubscribed(leftAt: last?.leftAt, in: session, &context)
        // A repeat is the client's to drop.
        guard let last = last?.position, update.position > last else { return }
        check(
            update.previous == last, .order,
            "sent \(update.position) after \(last), where it follows \(update.previous)", in: session, &context)
    }

    /// `leftAt` is nil for a subject that was never asked for. Over HTTP, an unsubscribe comes on another connection.
    private mutating func checkSubscribed(
        leftAt: Instant?, in session: SessionView, _ context: inout RuleContext
    ) {
        let isWanted = leftAt.map {
            $0 == .never || !session.isSocket || !tracker.knew(.server, ofAllBy: $0, on: session.slot, context)
        }
        check(
            isWanted == true, .onlySubscribed,
            "sent a subject \(leftAt == nil ? "that was never asked for" : "after its unsubscribe")",
            in: session, &context)
    }

    private mutating func judge(_ answer: Subscribed, in session: SessionView, _ context: inout RuleContext) {
        guard var thread = session.threads[answer.subject.key] else { return }
        defer { session.threads.set(thread, for: answer.subject.key) }
        (thread.position, thread.owedSince) = (answer.position, .never)
        guard answer.request == thread.request, answer.outcome != .denied else { return }
        if thread.leftAt == .never { thread.owedSince = context.now }
        check(
            thread.isAllowed, .entitled, "allowed \(answer.subject), which the token does not", in: session,
            &context
        )
        guard answer.outcome == .sync else { return }
        let isHonest = answer.position == thread.resumesFrom
        check(
            isHonest, .honestSync,
            "said that \(answer.subject) is in sync from \(answer.position), where the client was at \(thread.resumesFrom?.description ?? "no position")",
            in: session, &context)
        if !isHonest { applications.excuse(tracker.party(.client, on: session.slot).node) }
    }

    private mutating func judge(_ ack: PublishAck, in session: SessionView, _ context: inout RuleContext) {
        guard let publish = session.publishes.remove(ack.number), ack.result == .accepted else { return }
        check(publish.isValid, .validPublish, "took a message that is not valid", in: session, &context)
        guard publish.isValid else { return }
        check(
            publish.isAllowed, .entitled, "took a message on \(publish.subject), which the token does not allow",
            in: session, &context)
        guard publish.isGuaranteed else { return }
        record(
            ClusterView.Subject.Known(position: ack.position, stamp: ack.stamp, seen: context.now, id: publish.id),
            of: publish.subject, in: session, &context)
    }

    // MARK: What is overdue

    /// A socket that has had all its bytes acknowledged is holding nothing back.
    func checkArrearsIfSettled(of session: SessionView, _ context: inout RuleContext) {
        guard session.isSocket, tracker.writtenSince(.server, on: session.slot) == .never else { return }
        checkArrears(of: session, asOf: context.now, &context)
    }

    /// At `time` the server had nothing more for the client. It must then lack no message that others have long had.
    private func checkArrears(of session: SessionView, asOf time: Instant, _ context: inout RuleContext) {
        let (party, server) = (session.party, session.server)
        guard let configuration = server.cluster.configuration, configuration.isGuaranteed, party.isPrompt,
            !tracker.isWindingDown(session.slot)
        else { return }
        let patience = configuration.heartbeat * ClusterConfiguration.lagLimit + Connection.patience
        for (key, thread) in session.threads where thread.owedSince != .never {
            guard let next = thread.subject.first(after: thread.position) else {
                if !thread.subject.known.isEmpty { context.exercise(MigratoryDataRule.acknowledged, by: party) }
                continue
            }
            guard max(next.seen, thread.owedSince, context.awakeSince(party.node)) + patience < time else { continue }
            check(
                false, .acknowledged,
                "kept a subscriber of \(thread.subject.name) without \(next.position), which was acknowledged or delivered at \(next.seen)",
                in: session, &context)
            session.threads.update(key) { $0.owedSince = .never }
        }
    }
}
