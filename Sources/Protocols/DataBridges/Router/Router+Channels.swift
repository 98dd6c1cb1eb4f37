import SquallCore

/// Members, and what they publish.
extension Router {
    mutating func add(
        _ seat: ChannelMembers.MemberKey, to name: Bytes, of kind: NameKind, receives: Bool, _ context: inout Context
    ) {
        let name = kind == .wildcard ? NameKind.wildcardName : name
        let room = rooms[name] ?? ChannelMembers(kind)
        rooms[name] = room
        seat.session.channels[name] = ()
        if kind.hasMembers, !seat.session.pass.isBackend {
            room.membership.add(seat.session.id)
            context.note(.presence(channel: context.symbol(name), room.membership))
            for _ in 0..<(options.has(.silentJoins) ? 0 : options.has(.doubleJoin) ? 2 : 1) {
                announce(.joined, seat, in: name, room, &context)
            }
        }
        room.add(seat, receives: receives)
        if kind.hasMembers, receives {
            context.note(
                .rosterWithheld(channel: context.symbol(name), subscriber: context.origin(of: seat.session.stream)))
        }
    }

    mutating func remove(_ session: Session, from name: Bytes, isAnnounced: Bool, _ context: inout Context) {
        guard let room = rooms[name], let seat = room.remove(session) else { return }
        if room.isEmpty { rooms[name] = nil }
        guard room.kind.hasMembers, !session.pass.isBackend else { return }
        room.membership.remove(session.id)
        context.note(.presence(channel: context.symbol(name), room.membership))
        if isAnnounced { announce(.left, seat, in: name, room, &context) }
    }

    mutating func publish(_ message: Envelope, from session: Session, _ context: inout Context) {
        guard let kind = NameKind(of: message.target), kind != .wildcard else { return }
        let room = rooms[message.target]
        var delivery = OutgoingEnvelope(
            type: .publish, subject: message.subject, target: message.target, payload: message.payload,
            sequence: options.has(.dropSequence) ? Bytes() : message.sequence, time: context.unixTime.wholeMilliseconds)
        var (sender, named) = (message.source, options.has(.ignoreTargets) ? nil : sessionsByID[message.handle])
        if message.type == .publish {
            guard let seat = room?.seat(of: session), seat.token?.mayPublish ?? rights(of: session).mayPublish else {
                return
            }
            (sender, named) = (seat.sysid, nil)
        }
        if kind.hasMembers { (delivery.source, delivery.sourceInfo) = (sender, session.id) }

        guard message.type != .sendmsg || options.has(.ignoreTargets) else {
            if let seat = named.flatMap({ room?.subscriber($0) }) { deliver(&delivery, to: seat, &context) }
            return
        }
        let isForClients = kind != .system || message.type != .publish || options.has(.leakSystemEvents)
        broadcast(&delivery, in: room, of: kind, toClients: isForClients, except: named, &context)
    }

    private mutating func announce(
        _ change: MessageType, _ seat: ChannelMembers.MemberKey, in name: Bytes, _ room: ChannelMembers,
        _ context: inout Context
    ) {
        let source = options.has(.shortIdentity) ? seat.session.source : seat.identity?.text ?? Bytes()
        var news = OutgoingEnvelope(type: change, target: name, source: source, sourceInfo: seat.token?.info ?? Bytes())
        broadcast(&news, in: room, of: room.kind, toClients: room.kind != .system, except: nil, &context)
    }

    /// A backend that has both a system channel and `sys:*` gets each message once.
    private mutating func broadcast(
        _ message: inout OutgoingEnvelope, in room: ChannelMembers?, of kind: NameKind, toClients: Bool,
        except: Session?,
        _ context: inout Context
    ) {
        let watchers =
            kind == .system
            ? rooms[NameKind.wildcardName]?.backends.values.filter { room?.subscriber($0.session) == nil } : nil
        func deliverAll(to seats: [ChannelMembers.MemberKey]?) {
            for seat in seats ?? [] where seat.session !== except { deliver(&message, to: seat, &context) }
        }
        if toClients { deliverAll(to: room?.clients.values) }
        deliverAll(to: room?.backends.values)
        deliverAll(to: watchers)
    }

    private mutating func deliver(
        _ message: inout OutgoingEnvelope, to seat: ChannelMembers.MemberKey, _ context: inout Context
    ) {
        if !options.has(.dropHandle) { message.handle = seat.handle }
        send(message, to: seat.session, &context)
        if let type = seat.owedAnswer.take() {
            let success = Acknowledgement.success.rawValue
            send(
                OutgoingEnvelope(type: type, subject: success, handle: seat.handle, target: message.target),
                to: seat.session, &context)
        }
    }
}
