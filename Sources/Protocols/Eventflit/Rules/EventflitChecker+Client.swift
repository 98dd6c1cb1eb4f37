import SquallCodecs
import SquallCore
import SquallWeb

/// What a client says on a socket.
extension EventflitChecker {
    mutating func clientSpoke(on slot: Int, _ context: inout RuleContext) {
        guard sockets[slot].probed != .never, sockets[slot].answered == .never else { return }
        sockets[slot].answered = context.now
        context.exercise(EventflitRule.keepsActive, by: tracker.party(.server, on: slot))
    }

    mutating func clientPinged(on slot: Int, _ context: inout RuleContext) {
        sockets[slot].awaitsPong = true
        context.exercise(EventflitRule.pingsWhenIdle, by: tracker.party(.client, on: slot))
    }

    mutating func clientSent(_ text: Bytes, on slot: Int, _ context: inout RuleContext) {
        let message = Envelope(parsing: text)
        checkClient(message != nil, .envelope, "sent text that is no JSON object with an event", on: slot, &context)
        guard let message else { return }
        if context.isCapture, case let server = server(on: slot, context), sockets[slot].hasSpoken,
            server.latest?.slot != slot
        {
            server.hasSeveralClients = true
        }
        switch message.type {
        case .ping:
            clientPinged(on: slot, &context)
            guard sockets[slot].speaks(message), sockets[slot].revision >= .pinging else { break }
            tracker.expectReply(
                EventflitRule.pingAnswered, by: .server, "did not answer a ping event", on: slot, &context)
        case .pong:
            tracker.recordReply(EventflitRule.answersPing, by: .client, on: slot, &context)
        case .subscribe:
            judge(subscribe: message, on: slot, &context)
        case .unsubscribe:
            guard let channel = message.request.channel, let index = sockets[slot].interests.place(of: channel) else {
                break
            }
            sockets[slot].interests[index].left = min(sockets[slot].interests[index].left, context.now)
            unseat(index, on: slot, context)
            tracker.cancelReply(EventflitRule.cacheAnswered, of: .server, subject: channel, on: slot)
            tracker.cancelReply(EventflitRule.subscribeAnswered, of: .server, subject: channel, on: slot)
        case .signin:
            let request = message.request
            guard isSigned(request, on: slot, &context) else {
                return context.exercise(EventflitRule.signIn, by: tracker.party(.server, on: slot))
            }
            let user = request.userData.flatMap { try? JSON(parsing: $0) }.flatMap(Member.init(user:))
            sockets[slot].user.value = sockets[slot].user.value ?? user?.id
            sockets[slot].signIns &+= 1
        case .event:
            judge(clientEvent: message, on: slot, &context)
        default:
            break
        }
    }

    func checkClient(
        _ holds: Bool, _ rule: EventflitRule, _ complaint: @autoclosure () -> String, on slot: Int,
        _ context: inout RuleContext
    ) {
        tracker.check(holds, rule, by: .client, complaint(), on: slot, &context)
    }

    private mutating func judge(subscribe message: Envelope, on slot: Int, _ context: inout RuleContext) {
        let request = message.request
        guard let channel = request.channel, !sockets[slot].isTooBusy else { return }
        checkClient(sockets[slot].hasSpoken, .waitsForGreeting, "subscribed before the greeting", on: slot, &context)
        tracker.recordReply(EventflitRule.resubscribes, by: .client, subject: channel, on: slot, &context)

        // After any error, a client cannot tell which of its requests was refused.
        let known = sockets[slot].interests.place(of: channel)
        let isRepeat = known.map { sockets[slot].interests[$0].left == .never } ?? false
        checkClient(
            !isRepeat || sockets[slot].hasErred, .subscribesOnce, "asked for '\(channel)' again", on: slot, &context)
        guard let index = known ?? addInterest(in: channel, on: slot, context) else { return }

        let kind = ChannelKind(of: channel, limit: SocketView.nameLimit) ?? ChannelKind(byPrefixOf: channel)
        if isAuthorized(request, toJoin: channel, kind, on: slot, &context) {
            sockets[slot].interests[index].grants &+= 1
            if kind == .presence { noteUser(of: request, in: index, on: slot, context) }
        } else {
            sockets[slot].interests[index].presence?.user = nil
        }
        sockets[slot].interests[index].left = .never
        sockets[slot].interests[index].requests &+= 1
        guard sockets[slot].speaks(message), sockets[slot].revision != .retired || kind == .presence else { return }
        tracker.expectReply(
            EventflitRule.subscribeAnswered, by: .server, subject: channel, "did not answer a subscribe", on: slot,
            &context)
    }

    private mutating func addInterest(in channel: Bytes, on slot: Int, _ context: borrowing RuleContext) -> Int? {
        guard sockets[slot].interests.count < SocketView.interestLimit, channel.count <= 1024 else {
            for index in sockets[slot].interests.places { unseat(index, on: slot, context) }
            for rule in [EventflitRule.subscribeAnswered, .cacheAnswered] {
                tracker.cancelReply(rule, of: .server, on: slot)
            }
            tracker.cancelReply(EventflitRule.resubscribes, of: .client, on: slot)
            (sockets[slot].interests, sockets[slot].isTooBusy) = (ChannelList(), true)
            return nil
        }
        if channel != latestChannel { latestChannel = channel.compacted }
        return sockets[slot].interests.append(SocketView.ChannelView(name: latestChannel))
    }

    private mutating func isSigned(_ request: SocketRequest, on slot: Int, _ context: inout RuleContext) -> Bool {
        guard sockets[slot].stranger == nil else { return true }
        let credentials = server(on: slot, context).credentials
        guard context.canVerify(isOwnKey: !credentials.isOtherKey(request.auth?.split(at: ":")?.before))
        else {
            sockets[slot].usesOtherKey = true
            return true
        }
        return credentials.authorizes(request, socketID: sockets[slot].socketID.bytes)
    }

    private mutating func isAuthorized(
        _ request: SocketRequest, toJoin channel: Bytes, _ kind: ChannelKind, on slot: Int, _ context: inout RuleContext
    ) -> Bool {
        guard kind.isSigned else {
            return kind == .public || sockets[slot].user.value.map(ChannelKind.userChannel) == channel
        }
        let client = tracker.party(.client, on: slot)
        let isValid = isSigned(request, on: slot, &context)
        if !isValid { context.exercise(EventflitRule.signature, by: tracker.party(.server, on: slot)) }
        let earlier = apps[client.node.index].earlierSocketID.value
        if let earlier {
            let isStale = !isValid && server(on: slot, context).credentials.authorizes(request, socketID: earlier)
            checkClient(
                !isStale, .freshSignature, "asked for '\(channel)' with a signature for its earlier socket, \(earlier)",
                on: slot, &context)
        }
        return isValid
    }

    private mutating func noteUser(
        of request: SocketRequest, in index: Int, on slot: Int, _ context: borrowing RuleContext
    ) {
        let interest = sockets[slot].interests[index]
        let user = request.givenChannelData.map { Member(parsing: $0)?.id } ?? sockets[slot].user.value
        if let user, let backplane = server(on: slot, context).backplane {
            let member = ServerView.MemberKey(channel: interest.name, user: user.compacted)
            fleet.claim(FleetView.Seat(backplane: backplane, member: member), on: tracker.party(.server, on: slot).node)
        }
        let presence = interest.presence ?? SocketView.Presence()
        let isAlone = interest.requests == 0 && (interest.left != .never || !interest.isAcknowledged)
        presence.user = isAlone || presence.user == user ? user : nil
        sockets[slot].interests[index].presence = presence
    }

    private mutating func judge(clientEvent message: Envelope, on slot: Int, _ context: inout RuleContext) {
        let (channel, name) = (message.channel, message.event)
        let interest = sockets[slot].interests.place(of: channel).map { sockets[slot].interests[$0] }
        let isPossible = EventName.isClientEvent(name) && ChannelKind(byPrefixOf: channel).isSigned
        let isAllowed =
            isPossible && (sockets[slot].isTooBusy || interest?.mayHaveJoined == true && interest?.left == .never)
        origins.add(
            Origins.Origin(excluded: sockets[slot].socketID.bytes, isFromSocket: true, isAllowed: isAllowed),
            channel: channel,
            name: name, data: message.data)
        if !isAllowed { context.exercise(EventflitRule.clientEventAllowed, by: tracker.party(.server, on: slot)) }
        guard !sockets[slot].isTooBusy, sockets[slot].revision != .retired else { return }
        let hasJoined = isPossible && interest?.isAcknowledged == true && interest?.left == .never
        checkClient(
            hasJoined, .clientEventsWait, "sent \(name.text.prefix(200)) where it may not yet", on: slot, &context)
    }
}
