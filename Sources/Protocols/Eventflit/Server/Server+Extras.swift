import SquallCodecs
import SquallCore

/// What Pusher adds to channels: a cache of the last event, and counts of subscriptions.
extension Server {
    struct CachedEvent {
        let message: Outgoing
        let data: Bytes
        let expires: Instant
    }

    enum Deadline {
        case expire(channel: Bytes)
        case count(channel: Bytes)
    }

    private static var cacheTime: Interval { .seconds(1800) }
    /// A channel with more sockets than this has its count told only every five seconds.
    private static var promptCountLimit: Int { 100 }

    mutating func remember(_ message: Outgoing, data: Bytes, in channel: Bytes, _ context: inout Context) {
        let event = CachedEvent(message: message, data: data, expires: context.now + Self.cacheTime)
        if cache.updateValue(event, forKey: channel) == nil {
            channels[channel]?.hasReportedMiss = false
            schedule(.expire(channel: channel), at: event.expires, &context)
        }
    }

    mutating func replayCache(of channel: Bytes, to stream: StreamID, _ context: inout Context) {
        if let event = cache[channel] { return send(event.message, to: [stream], &context) }
        guard !options.has(.noCacheMiss) else { return }
        send(Outgoing(.cacheMiss, in: options.dialect, channel: channel, quoted: true), to: [stream], &context)
        guard channels[channel]?.hasReportedMiss == false else { return }
        channels[channel]?.hasReportedMiss = true
        webhooks.report(.cacheMiss, in: channel, &context)
    }

    mutating func countChanged(in channel: Bytes, _ context: inout Context) {
        guard options.countsSubscriptions, ChannelKind(byPrefixOf: channel) != .presence, !uncounted.contains(channel)
        else {
            return
        }
        guard channels[channel]?.streams.count ?? 0 > Self.promptCountLimit else {
            return tellCount(in: channel, &context)
        }
        uncounted.insert(channel)
        schedule(.count(channel: channel), at: context.now + .seconds(5), &context)
    }

    mutating func doChores(_ context: inout Context) {
        while chores.nextDue <= context.now {
            switch chores.removeFirst().task {
            case .count(let channel):
                uncounted.remove(channel)
                tellCount(in: channel, &context)
            case .expire(let channel):
                guard let expires = cache[channel]?.expires, expires > context.now else {
                    cache[channel] = nil
                    break
                }
                chores.add(.expire(channel: channel), at: expires)
            }
        }
        context.setTimer(Timer.chores, at: chores.nextDue)
    }

    private mutating func tellCount(in channel: Bytes, _ context: inout Context) {
        let count: JSON = ["subscription_count": JSON(channels[channel]?.streams.count ?? 0)]
        let message = Outgoing(.subscriptionCount, in: options.dialect, channel: channel, data: count, quoted: true)
        broadcast(message, in: channel, except: nil, &context)
        webhooks.report(.subscriptionCount, in: channel, details: count, &context)
    }

    private mutating func schedule(_ chore: Deadline, at time: Instant, _ context: inout Context) {
        chores.add(chore, at: time)
        context.setTimer(Timer.chores, at: chores.nextDue)
    }
}
