import SquallCodecs
import SquallCore
import SquallWeb

/// What a server says on a socket.
extension EventflitChecker {
    mutating func serverSent(_ text: Bytes, on slot: Int, _ context: inout RuleContext) {
        if !text.isSameRange(as: reading.text) || text.isEmpty { read(text) }
        let channel = reading.channel
        guard reading.isForAll, let index = joinedInterest(in: channel.span, on: slot) else {
            return judgeReading(on: slot, &context)
        }
        exerciseDeliveries(1, by: tracker.party(.server, on: slot), &context)
        if reading.isOfMember { judgeChange(in: index, on: slot, &context) }
    }

    /// The socket's view of the channel of a message that is for all, if it may surely have that message.
    mutating func joinedInterest(in channel: Span<UInt8>, on slot: Int) -> Int? {
        guard let index = sockets[slot].interests.place(of: channel),
            sockets[slot].interests.peek(at: index, { $0.isAcknowledged && $0.left == .never }),
            !reading.isOfMember || !sockets[slot].isTooBusy && sockets[slot].dialect == reading.dialect
        else { return nil }
        return index
    }

    func exerciseDeliveries(_ count: Int, by server: Party, _ context: inout RuleContext) {
        context.exercise(EventflitRule.envelope, by: server, times: count)
        context.exercise(EventflitRule.stringData, by: server, times: count)
        context.exercise(EventflitRule.subscribedOnly, by: server, times: count)
    }

    mutating func serverClosed(with code: Int?, on slot: Int, _ context: inout RuleContext) {
        if !sockets[slot].hasSpoken, let rule = sockets[slot].refusal {
            context.exercise(rule, by: tracker.party(.server, on: slot))
        }
        guard let fatal = sockets[slot].fatalCode else { return judge(fatal: code, on: slot, &context) }
        let complaint = "followed error \(fatal) with close code \(code.map(String.init) ?? "none")"
        check(code == Int(fatal), .closeCode, complaint, on: slot, &context)
    }

    func check(
        _ holds: Bool, _ rule: EventflitRule, _ complaint: @autoclosure () -> String, on slot: Int,
        _ context: inout RuleContext
    ) {
        tracker.check(holds, rule, by: .server, complaint(), on: slot, &context)
    }

    /// A signature that was taken on trust does not show that the rule held.
    private func check(
        _ isSigned: Bool, signature rule: EventflitRule, _ operation: @autoclosure () -> String, on slot: Int,
        _ context: inout RuleContext
    ) {
        guard sockets[slot].stranger == nil, !(isSigned && sockets[slot].usesOtherKey) else { return }
        check(isSigned, rule, "\(operation()) without a valid signature", on: slot, &context)
    }

    @inline(never) private mutating func read(_ text: Bytes) {
        reading = Reading(text: text, envelope: Envelope(parsing: text))
        guard let message = reading.envelope else { return }
        (reading.channel, reading.type, reading.dialect) = (message.channel, message.type, message.dialect)
        if message.type == .memberAdded || message.type == .memberRemoved {
            reading.user = message.member?.id
            if let user = reading.user { reading.userNumber = userNumbers.number(of: user.span) }
            reading.isForAll = reading.user != nil && message.hasStringData
        }
        guard message.type == .event else { return }
        reading.origin = origins[message.channel, message.event, message.data]
        reading.isForAll =
            message.hasStringData && !Dialect.pusher.caches(message.channel)
            && reading.origin.map { $0.excluded == nil && !$0.isFromSocket } != false
    }

    @inline(never) private mutating func judgeReading(on slot: Int, _ context: inout RuleContext) {
        let message = reading.envelope
        check(message != nil, .envelope, "sent text that is no JSON object with an event", on: slot, &context)
        if !sockets[slot].hasSpoken || message?.type == .connectionEstablished && sockets[slot].dialect == nil {
            judge(first: message, on: slot, &context)
        }
        // To its client, a message in the other dialect is no answer.
        guard let message, sockets[slot].speaks(message) else { return }
        if message.type.isOfConnection {
            check(!message.hasChannel, .noChannel, "sent \(message.event) with a channel", on: slot, &context)
        }
        switch message.type {
        case .error, .subscriptionError:
            judge(error: message, on: slot, &context)
        case .pong:
            sockets[slot].awaitsPong = false
            tracker.recordReply(EventflitRule.pingAnswered, by: .server, on: slot, &context)
        case .ping where message.dialect == sockets[slot].dialect && sockets[slot].revision >= .pinging:
            sockets[slot].probe(at: context.now)
            tracker.expectReply(
                EventflitRule.answersPing, by: .client, "did not answer a ping event", on: slot, &context)
        case .signinSuccess:
            check(sockets[slot].signIns > 0, signature: .signIn, "signed a socket in", on: slot, &context)
            sockets[slot].signIns = max(sockets[slot].signIns - 1, 0)
        case .event, .subscriptionSucceeded, .memberAdded, .memberRemoved, .subscriptionCount, .cacheMiss:
            if !sockets[slot].isTooBusy { judge(onChannel: message, on: slot, &context) }
        default:
            break
        }
    }

    // MARK: Connections

    private mutating func judge(first message: Envelope?, on slot: Int, _ context: inout RuleContext) {
        sockets[slot].hasSpoken = true
        tracker.cancelReply(EventflitRule.greeting, of: .server, on: slot)
        let isGreeting = message?.type == .connectionEstablished
        if let rule = sockets[slot].refusal {
            check(!isGreeting, rule, "greeted a socket that it was to refuse", on: slot, &context)
        }
        guard let message, isGreeting else {
            // The first revision named its events without a prefix.
            let isOldGreeting = sockets[slot].revision == .retired && message?.event == "connection_established"
            return check(
                message?.type == .error || isOldGreeting, .greeting, "began with neither a greeting nor an error",
                on: slot, &context)
        }
        let greeting = Greeting(parsing: message.data)
        let (id, timeout) = (greeting.socketID, greeting.activityTimeout)
        let flaw: String? =
            if sockets[slot].revision != .current {
                id == nil ? "socket_id is missing" : nil
            } else if !message.hasStringData {
                "its data is no string"
            } else if id?.isSocketID != true {
                "socket_id is not digits, a dot and digits"
            } else if timeout ?? 0 <= 0 {
                "activity_timeout is missing"
            } else {
                nil
            }
        check(flaw == nil, .greeting, "sent a greeting in which \(flaw ?? "")", on: slot, &context)
        guard let id else { return }
        (sockets[slot].socketID, sockets[slot].dialect) = (SocketID(id), message.dialect)
        sockets[slot].activityTimeout = greeting.silence ?? ClientOptions.fallbackActivityTimeout
        let (view, hash) = (server(on: slot, context), id.quickHash)
        let holder = view.socketIDs.place(hash: hash) { sockets[$0].socketID.isSpelt(id) }
        if let holder { view.socketIDs.remove(holder, hash: hash) }
        view.socketIDs.insert(slot, hash: hash)
        let isRepeat = apps[tracker.party(.client, on: slot).node.index].socketID.isSpelt(id)
        check(holder == nil && !isRepeat, .freshSocketID, "gave out the socket id \(id) again", on: slot, &context)
        if context.isCapture {
            let (server, client) = (server(on: slot, context), tracker.party(.client, on: slot).node)
            if let latest = server.latest, latest.client != client { server.hasSeveralClients = true }
            server.latest = (slot, client)
        }
        clientGreeted(on: slot, &context)
    }

    /// Most errors name no request, and then one answers them all.
    private mutating func judge(error message: Envelope, on slot: Int, _ context: inout RuleContext) {
        sockets[slot].hasErred = true
        guard message.type == .error || reading.channel.isEmpty else {
            return judge(refusalOf: reading.channel, on: slot, &context)
        }
        tracker.recordReply(EventflitRule.subscribeAnswered, by: .server, on: slot, &context)
        tracker.cancelReply(EventflitRule.pingAnswered, of: .server, on: slot)
        guard let code = message.json["code"]?.integer, ErrorCode.Advice(code) != nil, sockets[slot].fatalCode == nil
        else { return }
        judge(fatal: code, on: slot, &context)
        guard sockets[slot].revision >= .closingWithCodes else { return }
        sockets[slot].fatalCode = UInt16(code)
        tracker.expectReply(
            EventflitRule.closeCode, by: .server, "did not close after error \(code)", on: slot, &context)
    }

    private func judge(fatal code: Int?, on slot: Int, _ context: inout RuleContext) {
        let answered = sockets[slot].answered
        guard code == ErrorCode.pongMissing.rawValue, answered != .never else { return }
        let knew = tracker.knew(.server, ofAllBy: answered, on: slot, context)
        check(
            !knew, .keepsActive, "closed with 4201, though the client answered its ping at \(answered)", on: slot,
            &context)
    }

    // MARK: Channels

    private mutating func judge(refusalOf channel: Bytes, on slot: Int, _ context: inout RuleContext) {
        tracker.recordReply(EventflitRule.subscribeAnswered, by: .server, subject: channel, on: slot, &context)
        guard let index = sockets[slot].interests.place(of: channel),
            case let left = sockets[slot].interests[index].requests - 1,
            left >= 0
        else { return }
        sockets[slot].interests[index].requests = left
        sockets[slot].interests[index].grants = min(sockets[slot].interests[index].grants, left)
    }

    private mutating func judge(onChannel message: Envelope, on slot: Int, _ context: inout RuleContext) {
        let channel = reading.channel
        if message.type != .cacheMiss, message.hasStringData || sockets[slot].revision == .current {
            check(
                message.hasStringData, .stringData, "sent \(message.event) with data that is no string", on: slot,
                &context)
        }
        let index = sockets[slot].interests.place(of: channel)
        guard message.type != .subscriptionSucceeded else {
            return judge(acknowledgement: message, of: index, on: slot, &context)
        }
        guard let index, sockets[slot].interests[index].mayHaveJoined else {
            return check(
                false, .subscribedOnly, "sent \(message.event) on '\(channel)', which the socket has not joined",
                on: slot, &context)
        }
        let left = sockets[slot].interests[index].left
        check(
            left == .never || !tracker.knew(.server, ofAllBy: left, on: slot, context), .subscribedOnly,
            "sent \(message.event) on '\(channel)', which the socket left at \(left)", on: slot, &context)

        switch message.type {
        case .memberAdded, .memberRemoved: judgeChange(in: index, on: slot, &context)
        case .event, .cacheMiss:
            tracker.recordReply(EventflitRule.cacheAnswered, by: .server, subject: channel, on: slot, &context)
        default: break
        }
        if let origin = reading.origin { judge(event: message, from: origin, on: slot, &context) }
    }

    private mutating func judge(
        acknowledgement message: Envelope, of index: Int?, on slot: Int, _ context: inout RuleContext
    ) {
        let channel = reading.channel
        tracker.recordReply(EventflitRule.subscribeAnswered, by: .server, subject: channel, on: slot, &context)
        let isAskedFor = index.map { sockets[slot].interests[$0].requests > 0 } ?? false
        check(isAskedFor, .requested, "acknowledged '\(channel)', which was not asked for", on: slot, &context)
        guard let index, isAskedFor else { return }
        let isAuthorized = sockets[slot].interests[index].grants > 0
        if isAuthorized { sockets[slot].interests[index].grants -= 1 }
        sockets[slot].interests[index].requests -= 1
        sockets[slot].interests[index].isAcknowledged = true

        let kind = ChannelKind(of: channel, limit: SocketView.nameLimit)
        check(
            kind != nil, .channelName, "acknowledged the malformed name '\(channel.text.prefix(220))'", on: slot,
            &context
        )
        if kind != .public, kind != nil {
            check(isAuthorized, signature: .signature, "acknowledged '\(channel)'", on: slot, &context)
        }
        if kind == .presence { judge(rosterIn: message.data, of: index, on: slot, &context) }
        if sockets[slot].dialect?.caches(channel) == true, sockets[slot].interests[index].left == .never {
            tracker.expectReply(
                EventflitRule.cacheAnswered, by: .server, subject: channel, "sent no event or miss on a cache channel",
                on: slot, &context)
        }
    }

    private mutating func judge(
        event message: Envelope, from origin: Origins.Origin, on slot: Int, _ context: inout RuleContext
    ) {
        let isExcluded = sockets[slot].socketID.isSpelt(origin.excluded)
        guard origin.isFromSocket else {
            // A cache may give the event to any socket later.
            guard origin.excluded != nil, !Dialect.pusher.caches(reading.channel) else { return }
            return check(
                !isExcluded, .exclusion, "delivered \(message.event) to the socket that it was to leave out", on: slot,
                &context)
        }
        if ChannelKind(byPrefixOf: reading.channel) == .presence {
            check(message.hasUserID, .clientEventUser, "passed on \(message.event) with no user_id", on: slot, &context)
        }
        // A client that is not seen may have sent the same.
        guard !context.isCapture || server(on: slot, context).hasSeveralClients else { return }
        check(
            origin.isAllowed, .clientEventAllowed, "passed on \(message.event) in '\(reading.channel)'", on: slot,
            &context)
        if origin.excluded != nil {
            check(!isExcluded, .noEcho, "sent \(message.event) back to its sender", on: slot, &context)
        }
    }
}
