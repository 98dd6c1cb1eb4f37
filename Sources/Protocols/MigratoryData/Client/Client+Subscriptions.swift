import SquallCodecs
import SquallCore

/// Each subject's position, and what reaches the application from there.
extension Client {
    struct Subscription {
        enum Phase {
            /// No request for it has been answered on this connection.
            case waiting
            /// It is being sent the cache up to `head`: as history, or to be back in sync.
            case catchingUp(isRecovery: Bool)
            case live
        }

        enum Verdict {
            case deliver
            case deliverAndSettle(isRecovery: Bool)
            case drop
            /// Something was left out, and is to be asked for.
            case recover
        }

        let subject: Bytes
        let symbol: Symbol
        /// Orders the list of subjects.
        let rank: Int
        /// The number of the latest request for it.
        var request: Int = 0
        let history: Int
        var mode: Subscribe.Mode = .new
        var phase: Phase = .waiting
        var position: Position = .start
        var head: Position = .start
        /// That of the latest message delivered, which tells a repeat of one that has no position of its own.
        var stamp: Stamp = .start

        var isLive: Bool { if case .live = phase { true } else { false } }

        mutating func admit(_ delivery: DeliveryOutline, isClusterGuaranteed: Bool, keepsDuplicates: Bool) -> Verdict {
            if case .waiting = phase { return .drop }
            let (isSnapshot, stamp) = (delivery.isSnapshot, delivery.stamp)
            if delivery.isGuaranteed, !isSnapshot {
                guard delivery.position > position else { return keepsDuplicates ? .deliver : .drop }
                guard delivery.previous == position else { return .recover }
                position = delivery.position
            } else if stamp <= self.stamp, isClusterGuaranteed || isSnapshot || stamp.epoch == self.stamp.epoch {
                // The two sides of a standard cluster that is split have different epochs, and neither is behind.
                return keepsDuplicates ? .deliver : .drop
            }
            self.stamp = stamp
            guard case .catchingUp(let isRecovery) = phase, position >= head else { return .deliver }
            phase = .live
            return .deliverAndSettle(isRecovery: isRecovery)
        }
    }

    var orderedSubscriptions: [Subscription] {
        let all = subscriptions.map(\.value)
        return all.count < 2 ? all : all.sorted { $0.rank < $1.rank }
    }

    mutating func subscribe(to subject: Bytes, history: Int, _ context: inout Context) {
        guard subject.isSubject else {
            return context.emitError(code: "invalid_subject", channel: subject, Self.subjectAdvice)
        }
        guard subscriptions[subject.key] == nil else { return }
        lastRequest += 1
        let subscription = Subscription(
            subject: subject, symbol: context.symbol(subject), rank: lastRequest, history: history)
        subscriptions.set(subscription, for: subject.key)
        unsettled += 1
        context.note(.subscribed(channel: subscription.symbol))
        if state == .connected { ask(for: subscription, &context) }
    }

    mutating func unsubscribe(from subject: Bytes, _ context: inout Context) {
        if forget(subject, &context), state == .connected { send(.unsubscribe(subject: subject), &context) }
    }

    mutating func unsubscribeFromAll(_ context: inout Context) {
        for subscription in orderedSubscriptions { context.note(.unsubscribed(channel: subscription.symbol)) }
        (subscriptions, unsettled) = (SubjectMap(), 0)
    }

    func listSubjects(_ context: inout Context) {
        let subjects = JSON.array(orderedSubscriptions.map { .string($0.subject) })
        context.emit(Event(EventType.reply.kind, data: subjects.encoded()))
    }

    mutating func resubscribe(isSameCluster: Bool, _ context: inout Context) {
        unsettled = subscriptions.count
        for var subscription in orderedSubscriptions {
            guard subscription.mode == .new || !options.has(.noResubscribe) else { continue }
            if !isSameCluster, subscription.mode == .resume {
                (subscription.mode, subscription.stamp) = (.lost, .start)
            }
            if options.has(.forgetPosition) { subscription.mode = .new }
            ask(for: subscription, &context)
        }
        if unsettled == 0 { context.note(.inService) }
    }

    mutating func take(_ answer: Subscribed, _ context: inout Context) {
        guard var subscription = subscriptions[answer.subject.key], subscription.request == answer.request else {
            return
        }
        let subject = subscription.subject
        guard answer.outcome != .denied else {
            _ = forget(subject, &context)
            return context.emit(.subscribeDeny, subject)
        }
        if case .waiting = subscription.phase { context.emit(.subscribeAllow, subject) }
        if answer.outcome == .resync { context.emit(options.has(.resyncAsSync) ? .dataSync : .dataResync, subject) }
        if subscription.isLive { unsettled += 1 }
        // Only a server that has lost its disk is behind a client for long, and its stamps start again.
        if answer.head < subscription.position { subscription.stamp = .start }
        (subscription.mode, subscription.position, subscription.head) = (.resume, answer.position, answer.head)
        subscription.phase = answer.position < answer.head ? .catchingUp(isRecovery: answer.outcome == .sync) : .live
        subscriptions.set(subscription, for: subject.key)
        if subscription.isLive { settle(subject, isRecovery: answer.outcome == .sync, &context) }
    }

    mutating func take(_ delivery: DeliveryOutline, in body: Bytes, _ context: inout Context) {
        let (key, isGuaranteed, keepsDuplicates) = (
            Fingerprint(body.span.extracting(delivery.subject)).key, welcome.isGuaranteed, options.has(.keepDuplicates)
        )
        guard
            let (verdict, symbol) = subscriptions.update(
                key,
                { ($0.admit(delivery, isClusterGuaranteed: isGuaranteed, keepsDuplicates: keepsDuplicates), $0.symbol) }
            )
        else { return }
        switch verdict {
        case .deliver:
            context.deliver(delivery, in: body, on: symbol)
        case .deliverAndSettle(let isRecovery):
            context.deliver(delivery, in: body, on: symbol)
            settle(body.slice(delivery.subject), isRecovery: isRecovery, &context)
        case .recover:
            recover(key, &context)
        case .drop:
            break
        }
    }

    static var subjectAdvice: String {
        "a subject is a path such as /a/b, with no empty segment and at most \(Bytes.nameLimit) bytes"
    }

    private mutating func recover(_ key: Int, _ context: inout Context) {
        guard let subscription = subscriptions[key] else { return }
        log(.warn, "a gap in \(subscription.subject) after \(subscription.position.description)", &context)
        if subscription.isLive { unsettled += 1 }
        ask(for: subscription, &context)
    }

    private mutating func ask(for subscription: Subscription, _ context: inout Context) {
        var subscription = subscription
        lastRequest += 1
        (subscription.request, subscription.phase) = (lastRequest, .waiting)
        subscriptions.set(subscription, for: subscription.subject.key)
        context.note(.awaitingSubscription())
        let history = subscription.mode == .new ? subscription.history : 0
        send(
            .subscribe(
                Subscribe(
                    request: lastRequest, mode: subscription.mode, position: subscription.position, history: history,
                    subject: subscription.subject)), &context)
    }

    private mutating func settle(_ subject: Bytes, isRecovery: Bool, _ context: inout Context) {
        if isRecovery { context.emit(.dataSync, subject) }
        unsettled -= 1
        if state == .connected {
            context.note(unsettled == 0 ? .inService : .awaitingSubscription(hasProgressed: true))
        }
    }

    /// Returns false if there was no such subscription.
    private mutating func forget(_ subject: Bytes, _ context: inout Context) -> Bool {
        guard let subscription = subscriptions.remove(subject.key) else { return false }
        context.note(.unsubscribed(channel: subscription.symbol))
        if !subscription.isLive { settle(subject, isRecovery: false, &context) }
        return true
    }
}
