import SquallCore

/// What the application and the metrics are told of a message, whether the library is simulated or real.
extension Envelope {
    /// The name under which the ledger knows a system channel's backends, since clients' messages go to those alone.
    fileprivate static func backends(of channel: Bytes) -> Bytes { "\(channel)#backends" }

    /// What a subscriber of the channel is subscribed to in the ledger.
    static func ledgerNames(of channel: Bytes, forBackend isBackend: Bool) -> [Bytes] {
        switch NameKind(of: channel) {
        case .wildcard: [NameKind.wildcardName]
        case .system where isBackend: [backends(of: channel), channel]
        default: [channel]
        }
    }

    func delivery(on channel: Symbol, _ context: inout Context) -> Event {
        Event(
            .message, channel, context.symbol(subject), context.symbol(source), context.symbol(sequence), data: payload)
    }

    func change(of member: Identity, on channel: Symbol, _ context: inout Context) -> Event {
        Event(
            (type == .joined ? EventType.memberAdded : .memberRemoved).kind, channel,
            context.symbol(member.sysid ?? Bytes()),
            context.symbol(member.session), data: member.json(info: sourceInfo).encoded())
    }

    /// A function of this library is called. The reply id is told only where a tracker may name it.
    func call(on server: Symbol, isTracked: Bool, _ context: inout Context) -> Event {
        Event(
            LibraryEvent.called.kind, context.symbol(subject), server, context.symbol(caller),
            isTracked ? context.symbol(rsub) : .none, data: payload)
    }

    /// A greeting has come.
    func tellSession(_ context: inout Context) {
        let session = context.symbol(payload)
        context.note(.addressable(session))
        context.emit(Event(LibraryEvent.session.kind, session))
    }
}

extension OutgoingEnvelope {
    /// Notes a publish that is about to leave.
    func notePublish(_ context: inout Context) {
        let isSystem = NameKind(of: target) == .system
        let isForAll = type == .serverPublish || type == .publish && !isSystem
        context.notePublish(channel: target, name: subject, data: payload, to: isForAll ? .everyone : .nobody)
        guard type != .sendmsg else { return context.note(.addressed(to: context.symbol(handle))) }
        if isSystem { context.note(.addressed(to: context.symbol(NameKind.wildcardName))) }
        if !isForAll { context.note(.addressed(to: context.symbol(Envelope.backends(of: target)))) }
        if type == .serverPublish, !handle.isEmpty { context.note(.withheld(from: context.symbol(handle))) }
    }
}
