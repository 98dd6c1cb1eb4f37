import SquallCodecs
import SquallCore

/// What Pusher adds to channels: a cache of the last event, and counts of subscriptions.
extension Server {
    struct CachedEvent {
        let message: Outgoing
        let event: Publication
        let expires: Instant
    }

    enum Deadline {
        case expire(channel: Bytes)
        case count(channel: Bytes)
        case close(StreamID, code: Int)
    }

    static var cacheTime: Interval { .seconds(1800) }
    /// A channel with more sockets than this has its count told only every five seconds.
    private static var promptCountLimit: Int { 100 }

    mutating func remember(
        _ event: Publication, until end: Instant, trackedAs tracked: Symbol? = nil, _ context: inout Context
    ) {
        var message = Outgoing(event: event.name, channel: event.channel, data: event.data)
        message.trackedChannel = tracked
        if cache.updateValue(CachedEvent(message: message, event: event, expires: end), forKey: event.channel) == nil {
            channels[event.channel]?.hasReportedMiss = false
            schedule(.expire(channel: event.channel), at: end, &context)
        }
    }

    /// Each with how long it has left.
    func cachedEvents(at now: Instant) -> [(Publication, Interval)] {
        cache.sorted { $0.key < $1.key }.map { ($1.event, $1.expires - now) }
    }

    mutating func replayCache(of channel: Bytes, to stream: StreamID, _ context: inout Context) {
        if let event = cache[channel] { return send(event.message, to: stream, &context) }
        guard !options.has(.noCacheMiss) else { return }
        send(Outgoing(.cacheMiss, in: options.dialect, channel: channel, quoted: true), to: stream, &context)
        guard channels[channel]?.hasReportedMiss == false else { return }
        channels[channel]?.hasReportedMiss = true
        webhooks.report(.cacheMiss, in: channel, &context)
    }

    /// In a fleet, only the server whose own socket has come or gone tells the backends.
    mutating func countChanged(in channel: Bytes, isOwnDoing: Bool = true, _ context: inout Context) {
        guard options.countsSubscriptions, ChannelKind(byPrefixOf: channel) != .presence else { return }
        if let earlier = uncounted[channel] {
            uncounted[channel] = earlier || isOwnDoing
            return
        }
        guard channels[channel]?.socketCount ?? 0 > Self.promptCountLimit else {
            return tellCount(in: channel, toBackends: isOwnDoing, &context)
        }
        uncounted[channel] = isOwnDoing
        schedule(.count(channel: channel), at: context.now + .seconds(5), &context)
    }

    mutating func doChores(_ context: inout Context) {
        while chores.nextDue <= context.now {
            switch chores.removeFirst().task {
            case .close(let stream, let code):
                close(stream, code: code, &context)
            case .count(let channel):
                tellCount(in: channel, toBackends: uncounted.removeValue(forKey: channel) == true, &context)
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

    private mutating func tellCount(in channel: Bytes, toBackends: Bool, _ context: inout Context) {
        let count: JSON = ["subscription_count": JSON(channels[channel]?.socketCount ?? 0)]
        let message = Outgoing(.subscriptionCount, in: options.dialect, channel: channel, data: count, quoted: true)
        broadcast(message, in: channel, except: nil, &context)
        webhooks.report(
            .subscriptionCount, in: channel, details: count, sends: toBackends || options.has(.webhooksFromAll),
            &context)
    }

    mutating func schedule(_ chore: Deadline, at time: Instant, _ context: inout Context) {
        chores.add(chore, at: time)
        context.setTimer(Timer.chores, at: chores.nextDue)
    }
}
