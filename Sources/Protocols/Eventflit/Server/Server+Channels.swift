import SquallCodecs
import SquallCore

/// Subscriptions, presence and client events.
extension Server {
    private struct Denial: Error {
        let message: String
    }

    mutating func subscribe(_ stream: StreamID, _ request: SocketRequest, _ context: inout Context) {
        let name = request.channel ?? Bytes()
        let member: Member?
        do {
            member = try vet(request, toJoin: name, on: stream)
        } catch {
            return options.has(.silentRefusal) ? () : sendError(error.message, on: stream, &context)
        }
        guard !ChannelKind(byPrefixOf: name).isSigned || authorize(stream, &context) else { return }
        // A slice of each request would keep all of them alive.
        let shared = channels.index(forKey: name).map { channels.keys[$0] } ?? name
        sockets.session(on: stream)?.channels.append(shared)
        if fleet == nil, channels[name] == nil { webhooks.report(.occupied, in: name, &context) }
        let user = channels[name, default: Channel()].add(stream, as: member)
        shareCount(of: shared, &context)
        let roster = member.flatMap { channels[name]?.roster(without: options.has(.rosterOmitsJoiner) ? $0.id : nil) }
        send(
            Outgoing(
                event: MessageType.subscriptionSucceeded.name(in: options.dialect), channel: name, data: roster ?? "{}",
                quoted: !options.has(.objectData)),
            to: stream, &context)
        if options.dialect.caches(name) { replayCache(of: name, to: stream, &context) }
        if let member, let user {
            if user.sockets == 1 { membersChanged(by: member.id, info: user.info, in: shared, &context) }
            if user.sockets == 1 && !user.isElsewhere || options.has(.presencePerSocket) {
                announce(.memberAdded, of: member.id, info: user.info, in: name, except: stream, &context)
            }
        }
        countChanged(in: name, &context)
    }

    /// Returns the member who joins, on a presence channel.
    private func vet(_ request: SocketRequest, toJoin name: Bytes, on stream: StreamID) throws(Denial) -> Member? {
        guard let kind = ChannelKind(of: name) ?? (options.has(.acceptAnyName) ? ChannelKind(byPrefixOf: name) : nil)
        else {
            throw Denial(message: "Invalid channel name: \(ChannelKind.rule)")
        }
        guard channels[name]?.user(on: stream) == nil else {
            throw Denial(message: "Existing subscription to channel \(name)")
        }
        guard let session = sockets.session(on: stream), session.channels.count < options.channelLimit
        else { throw Denial(message: "A socket may join \(options.channelLimit) channels, so not \(name)") }
        guard kind != .user || users.member(on: stream).map({ ChannelKind.userChannel(of: $0.id) }) == name else {
            throw Denial(message: "Channel \(name) is for the user who is signed in")
        }
        guard
            !kind.isSigned || options.credentials.authorizes(request, socketID: session.socketID)
                || options.has(.acceptAnySignature)
        else { throw Denial(message: "Invalid signature for channel \(name) on socket \(session.socketID)") }
        guard kind == .presence else { return nil }

        let data = request.channelData
        guard let member = data.map(Member.init(parsing:)) ?? users.member(on: stream) else {
            throw Denial(message: "channel_data for \(name) must be a JSON object with a user_id")
        }
        guard member.id.characterCount <= 128, data?.count ?? member.info.count <= 1024 else {
            throw Denial(message: "A user on \(name) may have an id of 128 characters and data of 1 KiB")
        }
        // In a roster it lies three levels deeper, and subscribers must still be able to read that.
        guard (try? JSON(parsing: "[[[\(member.info)]]]")) != nil else {
            throw Denial(message: "user_info for \(name) is nested too deeply")
        }
        guard channels[name]?.hasRoom(for: member, limit: options.presenceLimit) ?? true else {
            throw Denial(message: "Channel \(name) is full: it allows \(options.presenceLimit) members")
        }
        return member
    }

    mutating func unsubscribe(_ stream: StreamID, _ request: SocketRequest, _ context: inout Context) {
        let name = request.channel ?? Bytes()
        guard let index = sockets.session(on: stream)?.channels.place(of: name) else {
            return sendError("No current subscription to channel \(name)", on: stream, &context)
        }
        guard !options.has(.ignoreUnsubscribe) else { return }
        sockets.session(on: stream)?.channels.remove(at: index)
        remove(stream, from: name, &context)
    }

    mutating func remove(_ stream: StreamID, from name: Bytes, _ context: inout Context) {
        if let user = channels[name]?.remove(stream) {
            if user.sockets == 0 { membersChanged(by: user.id, info: nil, in: name, &context) }
            if user.sockets == 0 && !user.isElsewhere || options.has(.presencePerSocket) || options.has(.earlyLeave) {
                announce(.memberRemoved, of: user.id, info: nil, in: name, except: stream, &context)
            }
        }
        shareCount(of: name, &context)
        if channels[name]?.isVacant == true {
            channels[name] = nil
            if fleet == nil { webhooks.report(.vacated, in: name, &context) }
        }
        countChanged(in: name, &context)
    }

    /// The first of the user's sockets on this server has joined, or without `info` the last has left.
    private func membersChanged(by user: Bytes, info: JSON?, in name: Bytes, _ context: inout Context) {
        context.note(.presence(channel: context.symbol(name), channels[name]?.membership ?? Membership()))
        fleet?.hold(.member(user, in: name), info, &context)
    }

    mutating func announce(
        _ change: MessageType, of user: Bytes, info: JSON?, in name: Bytes, except stream: StreamID? = nil,
        _ context: inout Context
    ) {
        // A fleet's webhooks wait for the backplane, which says who was first.
        if fleet == nil {
            webhooks.report(change == .memberAdded ? .memberAdded : .memberRemoved, in: name, user: user, &context)
        }
        guard change == .memberAdded || !options.has(.ghostMembers) else { return }
        let data = JSON(members: ["user_id": .string(user), "user_info": info])
        broadcast(
            Outgoing(change, in: options.dialect, channel: name, data: data, quoted: true), in: name, except: stream,
            &context)
    }

    mutating func broadcast(
        _ message: Outgoing, in name: Bytes, except sender: StreamID?, mayDrop: Bool = false, _ context: inout Context
    ) {
        if let streams = channels[name]?.streams {
            send(message, to: streams, except: sender, mayDrop: mayDrop, &context)
        }
    }

    /// Gives an application's event to this server's subscribers. `tracked` is its channel, if the metrics follow it.
    mutating func deliver(_ event: Publication, except sender: StreamID?, tracked: Symbol?, _ context: inout Context) {
        let user = options.has(.anonymousClientEvents) ? nil : event.user
        var message = Outgoing(event: event.name, channel: event.channel, data: event.data, userID: user ?? Bytes())
        message.trackedChannel = tracked
        broadcast(message, in: event.channel, except: sender, mayDrop: true, &context)
        guard event.user == nil, options.dialect.caches(event.channel) else { return }
        remember(event, until: context.now + Self.cacheTime, trackedAs: tracked, &context)
    }

    /// Passes a client event on to the channel's other subscribers.
    mutating func relay(_ message: Envelope, from stream: StreamID, _ context: inout Context) {
        let name = message.channel
        let user = admit(message, from: stream, &context)
        let tracked = context.noteTaken(message.data, in: name, from: stream, accepted: user != nil)
        guard let user else { return }
        let event = Publication(
            channel: name, name: message.event, data: message.data, user: user,
            socketID: sockets.session(on: stream)?.socketID)
        fleet?.share(event, tracked: tracked, &context)
        deliver(event, except: options.has(.echoClientEvents) ? nil : stream, tracked: tracked, &context)
        webhooks.report(clientEvent: event, &context)
    }

    /// Returns the user that a client event is from, or else tells the client why it is refused.
    private mutating func admit(_ message: Envelope, from stream: StreamID, _ context: inout Context) -> Bytes? {
        let name = message.channel
        let user = channels[name]?.user(on: stream)
        if !options.allowsClientEvents {
            sendError("Client events are turned off", on: stream, &context)
        } else if user == nil || !ChannelKind(byPrefixOf: name).isSigned && !options.has(.publicClientEvents) {
            sendError("Client events need a private or presence subscription to \(name)", on: stream, &context)
        } else if message.data.count > options.eventLimit.bytes {
            sendError("The event's data is larger than \(options.eventLimit)", on: stream, &context)
        } else if sockets.session(on: stream)?.clientEvents.add(at: context.now) ?? 0 > options.clientEventRate,
            !options.has(.noRateLimit)
        {
            sendError(ErrorCode.rateLimited.message, code: .rateLimited, on: stream, &context)
        } else {
            return user
        }
        return nil
    }
}
