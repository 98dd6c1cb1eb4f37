import SquallCodecs
import SquallCore

/// The HTTP API.
extension Server {
    private enum Route {
        case events, batch, channels
        case channel(Bytes)
        case users(in: Bytes)
        case terminate(user: Bytes)

        init?(_ path: Bytes, credentials: Credentials) {
            // One SDK leaves the application out of the path that ends a user's connections.
            let inApp = credentials.route(in: path)
            guard inApp != "events" else {
                self = .events
                return
            }
            var parts = (inApp ?? path.removing(prefix: "/") ?? Bytes()).parts(separatedBy: "/")
            for index in parts.indices { parts[index] = parts[index].percentDecoded() }
            switch (parts.count, parts[0], parts[parts.count - 1]) {
            case (3, "users", "terminate_connections"): self = .terminate(user: parts[1])
            case _ where inApp == nil: return nil
            case (1, "events", _): self = .events
            case (1, "batch_events", _): self = .batch
            case (1, "channels", _): self = .channels
            case (2, "channels", let name): self = .channel(name)
            case (3, "channels", "users"): self = .users(in: parts[1])
            default: return nil
            }
        }

        var method: Bytes {
            switch self {
            case .events, .batch, .terminate: "POST"
            case .channels, .channel, .users: "GET"
            }
        }
    }

    private struct Refusal: Error {
        var status: Int = 400
        let reason: String
    }

    mutating func answer(_ request: HTTPRequest, on stream: StreamID, _ context: inout Context) -> HTTPResponse {
        guard let route = Route(request.path, credentials: options.credentials) else {
            return HTTPResponse(404, text: "Not found")
        }
        guard request.method == route.method else {
            return HTTPResponse(405, headers: HTTPHeaders(["Allow": route.method]))
        }
        let events = APIEvent.all(in: request)
        context.didReceive(events.summary(events.isEmpty ? .query : .publish))
        do throws(Refusal) {
            if !options.has(.unsignedAPI) { try authenticate(request, at: context.unixTime) }
            guard options.isEnabled else { throw Refusal(status: 403, reason: ErrorCode.appDisabled.message) }
            let reply = try follow(route, events, request, on: stream, &context)
            context.willSend(events.summary(events.isEmpty ? .queryReply : .publishAck), on: stream)
            return HTTPResponse(200, json: reply)
        } catch {
            events.forEachMessage { _ = context.noteTaken($0.data ?? Bytes(), in: $1, from: stream, accepted: false) }
            return HTTPResponse(error.status, text: error.reason)
        }
    }

    private func authenticate(_ request: HTTPRequest, at time: Interval) throws(Refusal) {
        if let objection = options.credentials.objection(to: request, at: time) {
            throw Refusal(status: 401, reason: objection)
        }
        guard request.queryValue("auth_version") == "1.0" else {
            throw Refusal(status: 401, reason: "auth_version must be 1.0")
        }
    }

    private mutating func follow(
        _ route: Route, _ events: [APIEvent], _ request: HTTPRequest, on stream: StreamID, _ context: inout Context
    )
        throws(Refusal) -> JSON
    {
        var info: [Bytes] { request.query["info"]?.parts(separatedBy: ",").filter { !$0.isEmpty } ?? [] }
        switch route {
        case .events:
            try publish(events, channelLimit: APIEvent.channelLimit, from: stream, &context)
            guard let event = events.first, !event.info.isEmpty else { return [:] }
            let names = event.channels.distinct
            return ["channels": .object(names.map { JSON.Member($0, counts(event.info, of: $0, context)) })]
        case .batch:
            guard !options.has(.noBatches) else { throw Refusal(status: 404, reason: "Not found") }
            guard (1...APIEvent.batchLimit).contains(events.count) else {
                throw Refusal(reason: "a batch has 1 to \(APIEvent.batchLimit) events")
            }
            try publish(events, channelLimit: 1, from: stream, &context)
            guard events.contains(where: { !$0.info.isEmpty }) else { return [:] }
            return ["batch": .array(events.map { counts($0.info, of: $0.channels[0], context) })]
        case .channels:
            let (prefix, info) = (request.query["filter_by_prefix"] ?? Bytes(), info)
            guard info.allSatisfy({ $0 == "user_count" }) else {
                throw Refusal(reason: "a list of channels has no attribute but user_count")
            }
            try vet(info, for: prefix)
            let names = channels.keys.filter { $0.removing(prefix: prefix) != nil && ChannelKind(of: $0) != .user }
            return [
                "channels": .object(
                    names.sorted().map {
                        JSON.Member($0, attributes(info, of: $0, context))
                    })
            ]
        case .channel(let name):
            guard ChannelKind(of: name) != nil else { throw Refusal(reason: ChannelKind.rule) }
            try vet(info, for: name)
            return .object(
                [JSON.Member("occupied", .bool(channels[name] != nil))]
                    + (attributes(info, of: name, context).members ?? []))
        case .users(let name):
            guard ChannelKind(of: name) == .presence else { throw Refusal(reason: "only presence channels have users") }
            return ["users": .array((channels[name]?.userIDs ?? []).map { ["id": .string($0)] })]
        case .terminate(let user):
            fleet?.send(.terminate(user: user), &context)
            terminate(user, &context)
            return [:]
        }
    }

    // MARK: Publishing

    /// Nothing is delivered unless all of the request is sound.
    private mutating func publish(
        _ events: [APIEvent], channelLimit: Int, from stream: StreamID, _ context: inout Context
    ) throws(Refusal) {
        for event in events { try vet(event, channelLimit: channelLimit) }
        for event in events.prefix(options.has(.firstEventOnly) ? 1 : .max) {
            let (socketID, data) = (options.has(.ignoreSocketID) ? nil : event.socketID, event.data ?? Bytes())
            for channel in event.channels {
                let publication = Publication(channel: channel, name: event.name, data: data, socketID: socketID)
                let tracked = context.noteTaken(data, in: channel, from: stream, accepted: true)
                fleet?.share(publication, tracked: tracked, &context)
                deliver(publication, except: self.stream(ofSocket: socketID), tracked: tracked, &context)
            }
        }
    }

    private func vet(_ event: APIEvent, channelLimit: Int) throws(Refusal) {
        guard let data = event.data else { throw Refusal(reason: "data must be a string") }
        guard EventName.isValid(event.name) else { throw Refusal(reason: EventName.rule) }
        guard (1...channelLimit).contains(event.channels.count),
            event.channels.allSatisfy({ ChannelKind(of: $0) != nil })
        else { throw Refusal(reason: "name 1 to \(channelLimit) channels; \(ChannelKind.rule)") }
        guard event.channels.count == 1 || !event.channels.contains(where: options.dialect.encrypts) else {
            throw Refusal(reason: "an encrypted channel must be the only one")
        }
        guard event.socketID?.isSocketID != false else { throw Refusal(reason: "socket_id is malformed") }
        guard data.count <= options.eventLimit.bytes || options.has(.noSizeLimit) else {
            throw Refusal(status: 413, reason: "data is larger than max_event_size, \(options.eventLimit)")
        }
    }

    // MARK: Attributes

    /// `name` may be a prefix.
    private func applies(_ attribute: Bytes, to name: Bytes) -> Bool {
        switch attribute {
        case "user_count": ChannelKind(byPrefixOf: name) == .presence
        case "subscription_count": options.countsSubscriptions && ChannelKind(byPrefixOf: name) != .presence
        case "cache": options.dialect.caches(name)
        default: false
        }
    }

    private func vet(_ info: [Bytes], for name: Bytes) throws(Refusal) {
        guard let wrong = info.first(where: { !applies($0, to: name) }) else { return }
        throw Refusal(reason: "the attribute '\(wrong)' does not apply here")
    }

    /// The attributes that the reply to a publish may have.
    private func counts(_ info: [Bytes], of name: Bytes, _ context: borrowing Context) -> JSON {
        attributes(info.filter { $0 != "cache" }, of: name, context)
    }

    /// Those of the attributes that apply to the channel.
    private func attributes(_ info: [Bytes], of name: Bytes, _ context: borrowing Context) -> JSON {
        func value(_ attribute: Bytes, _ value: @autoclosure () -> JSON) -> JSON? {
            info.contains(attribute) && applies(attribute, to: name) ? value() : nil
        }
        let (sockets, now) = (channels[name]?.socketCount ?? 0, context.now)
        return JSON(members: [
            "user_count": value(
                "user_count", JSON(options.has(.countSockets) ? sockets : channels[name]?.userIDs.count ?? 0)),
            "subscription_count": value("subscription_count", JSON(sockets)),
            "cache": value(
                "cache",
                cache[name].map { ["data": .string($0.event.data), "ttl": JSON(($0.expires - now).wholeSeconds)] }
                    ?? .null),
        ])
    }
}
