import SquallCodecs
import SquallCore

/// Publications, from the application's call until the client knows their fate or gives up.
extension Client {
    struct Unanswered {
        let publication: Publication
        /// Of the content before any compression.
        let size: ByteCount
        let deadline: Instant
        var firstSent: Instant?

        /// One of standard quality is sent at most once.
        var isSpent: Bool { firstSent != nil && publication.qos == .standard }
    }

    mutating func publish(_ draft: Publication, hasOwnClosure: Bool, _ context: inout Context) {
        guard draft.subject.isSubject, draft.replySubject.isEmpty || draft.replySubject.isSubject else {
            let subject = draft.subject.isSubject ? draft.replySubject : draft.subject
            return context.emitError(code: "invalid_subject", channel: subject, Self.subjectAdvice)
        }
        guard !draft.content.isEmpty else {
            return context.emitError(
                code: "empty_message", channel: draft.subject, "a message needs content; give data or a size")
        }
        // Drawn by each process, so that a restarted one is not taken for a repeat of the last.
        if lastPublication.number == 0 {
            lastPublication.publisher = context.random.integer(below: BinaryReader.numberLimit)
        }
        lastPublication.number += 1

        var publication = draft
        let compressed = draft.isCompressed ? Zlib.compressed(draft.content) : nil
        (publication.id, publication.isCompressed, publication.content) = (
            lastPublication, compressed != nil, compressed ?? draft.content
        )
        if !hasOwnClosure { publication.closure = Bytes(decimal: lastPublication.number) }
        if !draft.replySubject.isEmpty { subscribe(to: draft.replySubject, history: 0, &context) }
        context.notePublish(publication, content: draft.content)

        let item = Unanswered(
            publication: publication, size: ByteCount(draft.content.count),
            deadline: context.now + options.publishTimeout)
        if unanswered.isEmpty {
            firstUnexpired = publication.id.number
            context.setTimer(Timer.publish, at: item.deadline)
        }
        unanswered.set(item, for: publication.id.number)
        switch state {
        case .connected: transmit(item, &context)
        case .connecting: break
        case .disconnected, .reconnecting, .paused: settle(publication.id.number, as: .failed, &context)
        }
    }

    /// The cluster knows by their ids those that it has taken already, but not for ever.
    mutating func resendPublications(_ context: inout Context) {
        guard !unanswered.isEmpty else { return }
        let now = context.now
        failPublications(where: { now - ($0.firstSent ?? now) > Archive.Limits.receipts / 2 }, &context)
        for (_, item) in unanswered.entries { transmit(item, &context) }
    }

    mutating func settle(_ number: Int, as result: PublishResult, _ context: inout Context) {
        guard let publication = unanswered.remove(number)?.publication, let ticket = publication.ticket,
            result != .failed || !options.has(.silentFailure)
        else { return }
        context.note(.settled(ticket, accepted: result == .accepted))
        context.emit(Status(result), publication.closure)
    }

    mutating func failPublications(where isLost: (Unanswered) -> Bool, _ context: inout Context) {
        guard !unanswered.isEmpty else { return }
        for (number, item) in unanswered.entries where isLost(item) { settle(number, as: .failed, &context) }
    }

    mutating func expirePublications(_ context: inout Context) {
        while firstUnexpired <= lastPublication.number {
            if let deadline = unanswered[firstUnexpired]?.deadline {
                guard deadline <= context.now else { return context.setTimer(Timer.publish, at: deadline) }
                settle(firstUnexpired, as: .failed, &context)
            }
            firstUnexpired += 1
        }
    }

    private mutating func transmit(_ item: Unanswered, _ context: inout Context) {
        let number = item.publication.id.number
        // The server would not even read one that is far over its limit.
        guard item.size.bytes <= welcome.sizeLimit.bytes, item.publication.closure.count <= Bytes.nameLimit else {
            return settle(number, as: .tooLarge, &context)
        }
        let now = context.now
        unanswered.update(number) { $0.firstSent = $0.firstSent ?? now }
        send(.publish(item.publication), &context)
    }
}

extension Publication {
    /// Only one with a closure has its fate told.
    var ticket: Ticket? { closure.isEmpty ? nil : Ticket(UInt32(truncatingIfNeeded: id.number)) }
}
