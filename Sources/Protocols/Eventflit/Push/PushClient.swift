import SquallCodecs
import SquallCore
import SquallWeb

/// The SDK's push notifications, and the device's part in getting them. A class, to take no room in other clients.
final class PushClient {
    enum Command {
        case register(token: Bytes?)
        case change(Change)
    }

    enum Change {
        case add(Bytes)
        case remove(Bytes)
        case replace([Bytes])
    }

    private enum Request {
        case registration
        case change(Change)
    }

    /// Failures in a row after which the queue waits for the application's next call.
    private static var failureLimit: Int { 6 }
    private static var queueLimit: Int { 1000 }

    private let key: Bytes
    private var api: HTTPClient<Request>
    private var poll: HTTPClient<Void>
    private var token: Bytes = Bytes()
    private var clientID: Bytes?
    /// The first is being sent or waits for its retry.
    private var changes: [Change] = []
    private var isBusy: Bool = false
    private var failures: Int = 0
    /// The number of the last notification that came.
    private var cursor: Int = 0

    init(gateway: NodeID, key: Bytes, timeout: Interval) {
        self.key = key
        api = HTTPClient(server: Endpoint(gateway), timeout: timeout, keepAlive: .zero)
        poll = HTTPClient(server: Endpoint(gateway), timeout: Gateway.longestPoll, keepAlive: .zero, isMetered: false)
    }

    func perform(_ command: Command, _ context: inout Context) {
        switch command {
        case .register(let given):
            token = Bytes(Array(given ?? Bytes(context.nodeName)).hex)
            send(.registration, "POST", "", ["token": .string(token)], &context)
        case .change(let change):
            guard changes.count < Self.queueLimit else {
                context.note(.overflowed)
                return context.emitError(code: "queue_full", "too many changes wait for the push gateway")
            }
            changes.append(change)
            sendNextChange(&context)
        }
    }

    func handle(_ input: Input, _ context: inout Context) {
        for (request, result) in api.handle(input, &context) {
            if case .success = result { context.didReceive(MessageSummary(MessageType.pushReply)) }
            if case .change(let change) = request {
                changed(change, result, &context)
            } else {
                registered(result, &context)
            }
        }
        for (_, result) in poll.handle(input, &context) { polled(result, &context) }
    }

    func retry(_ context: inout Context) {
        isBusy = false
        sendNextChange(&context)
    }

    // MARK: Registering and interests

    /// A failure is never retried.
    private func registered(_ result: HTTPResult, _ context: inout Context) {
        guard let id = result.success.flatMap({ try? JSON(parsing: $0.body) })?["id"]?.string else {
            let message = Bytes(result.message(from: "the push gateway"))
            return context.emit(
                Event(ClientEvent.registrationFailed.kind, context.symbol(text: result.code), data: message))
        }
        if clientID != id { cursor = 0 }
        clientID = id
        context.emit(Event(ClientEvent.registered.kind, data: id))
        poll.cancel(&context)
        listen(&context)
        sendNextChange(&context)
    }

    private func sendNextChange(_ context: inout Context) {
        guard !isBusy, let clientID, let change = changes.first else { return }
        isBusy = true
        let path: Bytes = "/\(clientID.percentEncoded)/interests/"
        switch change {
        case .add(let name): send(.change(change), "POST", "\(path)\(name.percentEncoded)", [:], &context)
        case .remove(let name): send(.change(change), "DELETE", "\(path)\(name.percentEncoded)", [:], &context)
        case .replace(let names):
            send(.change(change), "PUT", path, ["interests": .array(names.map(JSON.string))], &context)
        }
    }

    private func changed(_ change: Change, _ result: HTTPResult, _ context: inout Context) {
        guard result.success != nil else {
            failures += 1
            guard failures >= Self.failureLimit else {
                return context.setTimer(Client.Timer.pushRetry, after: .seconds(failures * failures))
            }
            (failures, isBusy) = (0, false)
            return context.emitError(code: result.code, result.message(from: "the push gateway"))
        }
        switch change {
        case .add(let name): context.emit(Event(ClientEvent.interestAdded.kind, context.symbol(name)))
        case .remove(let name): context.emit(Event(ClientEvent.interestRemoved.kind, context.symbol(name)))
        case .replace(let names):
            for name in names { context.emit(Event(ClientEvent.interestAdded.kind, context.symbol(name))) }
        }
        changes.removeFirst()
        failures = 0
        retry(&context)
    }

    private func send(_ request: Request, _ method: Bytes, _ path: Bytes, _ body: JSON, _ context: inout Context) {
        var headers = api.pipeline.headers(context)
        headers.add("X-Eventflit-Library", "eventflit-websocket-swift 0.1.0")
        let body = JSON.object([JSON.Member("appKey", .string(key))] + (body.members ?? [])).encoded()
        api.send(
            HTTPRequest(method, "/device/app/\(key.percentEncoded)/apns\(path)", headers: headers, body: body),
            for: request, summary: MessageSummary(MessageType.push), &context)
    }

    // MARK: The device

    func listen(_ context: inout Context) {
        context.cancelTimer(Client.Timer.pushPoll)
        let request = HTTPRequest(
            "GET", "/notifications/\(token)?after=\(cursor)", headers: poll.pipeline.headers(context))
        poll.send(request, for: (), summary: MessageSummary(MessageType.push), &context)
    }

    private func polled(_ result: HTTPResult, _ context: inout Context) {
        guard let reply = result.success.flatMap({ try? JSON(parsing: $0.body) }), let last = reply["last"]?.integer
        else {
            return context.setTimer(Client.Timer.pushPoll, after: .seconds(5))
        }
        cursor = last
        for notification in reply["notifications"]?.elements ?? [] {
            context.emit(Event(ClientEvent.notification.kind, data: notification.encoded()))
        }
        listen(&context)
    }
}
