import SquallCore
import SquallWire

/// Subscriptions, presence and client events.
extension Server {
    private struct Refusal: Error {
        let message: String
    }

    /// Client events that one socket may send in a second.
    private static var clientEventLimit: Int { 10 }

    mutating func subscribe(_ stream: StreamID, _ request: JSON, _ context: inout Context) {
        let name = request["channel"]?.string ?? Bytes()
        let member: Member?
        do {
            member = try vet(request, toJoin: name, on: stream)
        } catch {
            return sendError(error.message, on: stream, &context)
        }
        sessions[stream]?.channels.append(name)
        let newInfo = channels[name, default: Channel()].add(stream, as: member)
        let roster = member == nil ? nil : channels[name]?.roster
        send(
            Outgoing(.subscriptionSucceeded, in: options.dialect, channel: name, data: roster ?? [:], quoted: true),
            to: [stream], &context)
        if let member, let newInfo {
            announce(
                .memberAdded, ["user_id": .string(member.id), "user_info": newInfo], in: name, except: stream, &context)
        }
    }

    /// Returns the member who joins, on a presence channel.
    private func vet(_ request: JSON, toJoin name: Bytes, on stream: StreamID) throws(Refusal) -> Member? {
        guard let kind = ChannelKind(of: name) else {
            throw Refusal(message: "Invalid channel name: \(ChannelKind.rule)")
        }
        guard channels[name]?.user(on: stream) == nil else {
            throw Refusal(message: "Existing subscription to channel \(name)")
        }
        guard kind != .public else { return nil }

        // The signature covers the text as it was sent, so that is never encoded again.
        let data = request["channel_data"]?.string
        let socketID = sessions[stream]?.socketID ?? Bytes()
        let expected = options.credentials.authorization(socketID: socketID, channel: name, channelData: data)
        guard Crypto.matches(request["auth"]?.string ?? Bytes(), expected) else {
            throw Refusal(message: "Invalid signature for channel \(name) on socket \(socketID)")
        }
        guard kind == .presence else { return nil }

        guard let member = data.flatMap(Member.init(parsing:)) else {
            throw Refusal(message: "channel_data for \(name) must be a JSON object with a user_id")
        }
        guard channels[name]?.hasRoom(for: member, limit: options.presenceLimit) ?? true else {
            throw Refusal(message: "Channel \(name) is full: it allows \(options.presenceLimit) members")
        }
        return member
    }

    mutating func unsubscribe(_ stream: StreamID, _ request: JSON, _ context: inout Context) {
        let name = request["channel"]?.string ?? Bytes()
        guard let index = sessions[stream]?.channels.firstIndex(of: name) else {
            return sendError("No current subscription to channel \(name)", on: stream, &context)
        }
        sessions[stream]?.channels.remove(at: index)
        remove(stream, from: name, &context)
    }

    mutating func remove(_ stream: StreamID, from name: Bytes, _ context: inout Context) {
        if let user = channels[name]?.remove(stream) {
            announce(.memberRemoved, ["user_id": .string(user)], in: name, except: stream, &context)
        }
        if channels[name]?.streams.isEmpty == true { channels[name] = nil }
    }

    private mutating func announce(
        _ change: MessageType, _ data: JSON, in name: Bytes, except stream: StreamID, _ context: inout Context
    ) {
        context.note(.presence(channel: context.symbol(name), channels[name]?.membership ?? Membership()))
        broadcast(
            Outgoing(change, in: options.dialect, channel: name, data: data, quoted: true), in: name, except: stream,
            &context)
    }

    mutating func broadcast(_ message: Outgoing, in name: Bytes, except sender: StreamID?, _ context: inout Context) {
        if let streams = channels[name]?.streams { send(message, to: streams, except: sender, &context) }
    }

    /// Passes a client event on to the channel's other subscribers.
    mutating func relay(_ message: Envelope, from stream: StreamID, _ context: inout Context) {
        let name = message.channel
        guard options.allowsClientEvents else { return sendError("Client events are turned off", on: stream, &context) }
        guard let user = channels[name]?.user(on: stream), ChannelKind(of: name) != .public else {
            return sendError("Client events need a private or presence subscription to \(name)", on: stream, &context)
        }
        guard message.data.count <= options.eventLimit.bytes else {
            return sendError("The event's data is larger than \(options.eventLimit)", on: stream, &context)
        }
        let second = context.now.sinceStart.wholeSeconds
        let count = sessions[stream].map { $0.clientEvents.second == second ? $0.clientEvents.count : 0 } ?? 0
        guard count < Self.clientEventLimit else {
            return sendError(ErrorCode.rateLimited.message, code: .rateLimited, on: stream, &context)
        }
        sessions[stream]?.clientEvents = (second, count + 1)
        broadcast(
            Outgoing(event: message.event, channel: name, data: message.data, userID: user), in: name, except: stream,
            &context)
    }
}
