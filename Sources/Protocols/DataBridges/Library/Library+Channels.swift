import SquallCodecs
import SquallCore

/// Publishing and receiving.
extension Library {
    /// A client publishes through a channel that it holds, and a backend to any.
    func publish(_ message: OutgoingEnvelope, _ context: inout Context) throws(LibraryError) {
        let operation: LibraryError.Operation = message.type == .sendmsg ? .sendmsg : .publish
        guard !message.subject.isEmpty,
            !message.subject.span.starts(with: SystemEvent.reservedPrefix) || options.has(.reservedEvents)
        else {
            throw LibraryError(
                .invalidSubject, in: operation, "an event needs a name, which may not start with dbridges:")
        }
        guard let kind = NameKind(of: message.target), kind != .wildcard else {
            throw LibraryError(.invalidChannelName, in: operation, NameKind.rule)
        }
        guard connection.session != nil else { throw .disconnected(in: operation) }
        var message = message
        if !options.isBackend {
            guard let subscription = subscriptions.held[message.target, as: .subscription] else {
                throw LibraryError(.notSubscribed, in: operation, "subscribe or connect to the channel first")
            }
            guard subscription.progress == .online else {
                throw LibraryError(.disconnected, in: operation, "the channel is not online")
            }
        } else if message.source.isEmpty, kind.hasMembers {
            message.source = connection.sysid(context)
        }
        guard message.type != .sendmsg || !message.handle.isEmpty else { throw .noSession(in: operation) }
        message.notePublish(&context)
        if let stream = connection.stream { context.noteHop(.dispatched(nil), of: message.payload, on: stream) }
        connection.send(message, &context)
    }

    func deliver(_ message: Envelope, _ context: inout Context) {
        let subscription = receiver(of: message)
        if message.payload.mayRepeat, let stream = connection.stream {
            context.noteHop(
                .arrived(channel: context.symbol(message.target), delivered: subscription != nil), on: stream)
        }
        guard let subscription else { return }
        context.emit(message.delivery(on: channel(of: message, in: subscription, &context), &context))
        connection.bindings.call(
            of: .channel, subscription.name, event: message.subject, payload: .string(message.payload),
            metadata: [
                "sourcesysid": .string(message.source), "sessionid": .string(message.sourceInfo),
                "sqnum": .string(message.sequence),
                "intime": JSON(message.time), "channelname": .string(message.target),
            ], &context)
    }

    func membersChanged(by message: Envelope, _ context: inout Context) {
        guard let subscription = receiver(of: message), let member = Identity(member: message.source) else { return }
        context.emit(message.change(of: member, on: channel(of: message, in: subscription, &context), &context))
        connection.bindings.call(
            of: .channel, subscription.name, event: "dbridges:participant.\(message.type.rawValue)",
            payload: member.json(info: message.sourceInfo),
            metadata: [
                "sourcesysid": .string(member.sysid ?? Bytes()), "sessionid": .string(member.session),
                "channelname": .string(message.target),
            ],
            &context)
        subscriptions.noteMember(
            member.session, hasJoined: message.type == .joined, of: subscription, connection, &context)
    }

    private func receiver(of message: Envelope) -> Subscription? {
        subscriptions.held[handle: message.handle].flatMap { $0.kind == .subscription && $0.isGranted ? $0 : nil }
    }

    private func channel(of message: Envelope, in subscription: Subscription, _ context: inout Context) -> Symbol {
        subscription.nameKind == .wildcard ? context.symbol(message.target) : subscription.symbol
    }
}
