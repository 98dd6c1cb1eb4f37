import SquallCodecs
import SquallCore

/// What a server does with the news from the rest of its fleet.
extension Server {
    mutating func takeNews(from fleet: Fleet, on stream: StreamID, _ context: inout Context) {
        while let news = fleet.next(cache: { [now = context.now] in cachedEvents(at: now) }, &context) {
            switch news {
            case .changed(let change, let isOwnHolding, let isOwnDoing):
                if !isOwnHolding { apply(change, &context) }
                if change.isFirstOrLast { report(change, isOwnDoing: isOwnDoing, &context) }
            case .published(let event, let id):
                let tracked = event.data.mayRepeat ? context.symbol(event.channel) : nil
                if let tracked { context.noteHop(.takenShared(channel: tracked, id: id), on: stream) }
                deliver(event, except: self.stream(ofSocket: event.socketID), tracked: tracked, &context)
                if event.user != nil, options.has(.webhooksFromAll) { webhooks.report(clientEvent: event, &context) }
            case .terminated(let user):
                terminate(user, &context)
            case .cached(let event, let timeLeft):
                // A copy of the event that it has would seem newer by the time that it took to arrive.
                let isNewer =
                    cache[event.channel].map {
                        ($0.event.name, $0.event.data) != (event.name, event.data)
                            && $0.expires < context.now + timeLeft
                    } ?? true
                if isNewer { remember(event, until: context.now + min(timeLeft, Self.cacheTime), &context) }
            }
        }
    }

    /// Tells the fleet how many of the server's own sockets the channel has.
    mutating func shareCount(of name: Bytes, _ context: inout Context) {
        guard let fleet else { return }
        let count = channels[name]?.streams.count ?? 0
        let isExact = options.countsSubscriptions && ChannelKind(byPrefixOf: name) != .presence
        fleet.hold(.channel(name), count == 0 ? nil : JSON(isExact ? count : 1), &context)
    }

    private mutating func apply(_ change: FleetLedger.Change, _ context: inout Context) {
        switch change.holding {
        case .channel(let name):
            channels[name, default: Channel()].socketsElsewhere +=
                (change.new?.integer ?? 0) - (change.old?.integer ?? 0)
            if channels[name]?.isVacant == true { channels[name] = nil }
            countChanged(in: name, isOwnDoing: false, &context)
        case .member where options.has(.localRosters), .member where change.old != nil && change.new != nil:
            break
        case .member(let user, let name):
            let isNews =
                if let info = change.new {
                    channels[name, default: Channel()].addElsewhere(Member(id: user, info: info.encoded()))
                } else {
                    channels[name]?.removeElsewhere(user) == true
                }
            if isNews {
                announce(
                    change.new == nil ? .memberRemoved : .memberAdded, of: user, info: change.new, in: name, &context)
            }
            if channels[name]?.isVacant == true { channels[name] = nil }
        case .user(let user):
            if change.old == nil || change.new == nil { setOnlineElsewhere(user, change.new != nil, &context) }
        }
    }

    private mutating func report(_ change: FleetLedger.Change, isOwnDoing: Bool, _ context: inout Context) {
        let (hasCome, sends) = (change.new != nil, isOwnDoing || options.has(.webhooksFromAll))
        switch change.holding {
        case .channel(let name): webhooks.report(hasCome ? .occupied : .vacated, in: name, sends: sends, &context)
        case .member(let user, let name):
            webhooks.report(hasCome ? .memberAdded : .memberRemoved, in: name, user: user, sends: sends, &context)
        case .user: break
        }
    }
}
