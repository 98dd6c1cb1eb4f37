import SquallCodecs
import SquallCore
import SquallWeb

/// The push service: it keeps devices and their interests, and stands in for the platform that reaches them.
///
/// A device holds a request open, which is answered when there is a notification for it.
struct Gateway: Machine, OptionGroup {
    typealias Command = Never

    /// A little longer than an idle connection lasts, after which the device asks again.
    static var longestPoll: Interval { .seconds(80) }
    /// Notifications kept for a device that is away, beyond which the oldest go.
    private static var backlogLimit: Int { 100 }
    private static var deviceLimit: Int { 5_000_000 }
    private static var interestLimit: Int { 5000 }

    static let role: Role = Role(
        "gateway", "The push service, whose devices survive a crash", stance: .listens,
        options: fields, events: EventType.messages(MessageType.self)
    ) { Gateway($0) }

    var durable: DeviceTable = DeviceTable()
    private let credentials: Credentials
    private let acceptQueue: Int?
    private var http: HTTPServer = HTTPServer(bodyLimit: .kibibytes(64))
    private var polls: [Int: (stream: StreamID, request: HTTPRequest)] = [:]

    init(_ read: inout OptionReader) {
        credentials = Credentials(&read)
        acceptQueue = read(CommonOptions.acceptQueue)
    }

    /// For a role that dials a gateway.
    static func option(_ help: String) -> Key<[NodeID]?> {
        let key = Key<[NodeID]?>("gateways", .nodes(role: "gateway"), help)
        return key.warning {
            $0.settings[key]?.count ?? 0 > 1 ? "names several nodes, and only the first is used" : nil
        }
    }

    /// For a node that was told to use a gateway, and has none.
    static func reportMissing(_ context: inout Context) {
        context.emitError(code: "no_gateway", "the scenario has no gateway to take it")
    }

    mutating func handle(_ input: Input, _ context: inout Context) {
        if case .started = input { HTTPServer.listen(acceptQueue: acceptQueue, &context) }
        http.handle(input, &context)
        while let stream = input.stream, let request = http.nextRequest(on: stream, &context) {
            context.didReceive(MessageSummary(MessageType.push))
            guard let response = answer(request, on: stream, &context) else { continue }
            respond(to: request, with: response, on: stream, &context)
        }
    }

    private mutating func respond(
        to request: HTTPRequest, with response: HTTPResponse, on stream: StreamID, _ context: inout Context
    ) {
        context.willSend(MessageSummary(MessageType.pushReply), on: stream)
        http.respond(to: request, with: response, on: stream, &context)
    }

    /// Nil for a request that is held.
    private mutating func answer(_ request: HTTPRequest, on stream: StreamID, _ context: inout Context) -> HTTPResponse?
    {
        let body = (try? JSON(parsing: request.body)) ?? .null
        if let rest = request.path.removing(prefix: "/device/app/\(credentials.key.percentEncoded)/apns") {
            guard body["appKey"]?.string == credentials.key else { return HTTPResponse(400, text: "appKey is wrong") }
            return rest.isEmpty && request.method == "POST" ? register(body) : change(request.method, rest, body)
        }
        if request.method == "POST", request.path == "/publisher/app/\(credentials.appID)/publishes" {
            return credentials.objection(to: request, at: context.unixTime).map { HTTPResponse(401, text: $0) }
                ?? publish(body, &context)
        }
        guard let index = request.path.removing(prefix: "/notifications/").flatMap(durable.index) else {
            return HTTPResponse(404, text: "Not found")
        }
        let missing = durable.devices[index].last - (request.query["after"]?.unsigned() ?? 0)
        durable.devices[index].notifications = durable.devices[index].notifications.suffix(max(missing, 0))
        polls[index] = (stream, request)
        deliver(to: index, &context)
        return nil
    }

    private mutating func register(_ body: JSON) -> HTTPResponse {
        guard let token = body["token"]?.string, (1...512).contains(token.count),
            token.allSatisfy({ $0.hexDigitValue != nil })
        else { return HTTPResponse(400, text: "token must be hexadecimal") }
        let index = durable.index(of: token) ?? durable.devices.count
        guard index < Self.deviceLimit else { return HTTPResponse(503, text: "Too many devices") }
        if index == durable.devices.count { durable.add(token: token) }
        return HTTPResponse(201, json: ["id": JSON("device-\(index)")])
    }

    private mutating func change(_ method: Bytes, _ path: Bytes, _ body: JSON) -> HTTPResponse {
        let route = path.parts(separatedBy: "/")
        guard route.count == 4, route[2] == "interests", let index = route[1].removing(prefix: "device-")?.unsigned(),
            index < durable.devices.count
        else { return HTTPResponse(404, text: "Not found") }
        let name = route[3].percentDecoded()
        let tooMany = HTTPResponse(400, text: "Too many interests")
        switch (method, name.isEmpty) {
        case ("POST", false):
            let isFull = durable.devices[index].interests.count == Self.interestLimit
            guard !isFull || durable.devices[index].interests.contains(name) else { return tooMany }
            durable.follow(name, by: index)
        case ("DELETE", false): durable.drop(name, by: index)
        case ("PUT", true):
            let interests = Set(body["interests"]?.elements?.compactMap(\.string) ?? [])
            guard interests.count <= Self.interestLimit else { return tooMany }
            for interest in durable.devices[index].interests { durable.drop(interest, by: index) }
            for interest in interests { durable.follow(interest, by: index) }
        default: return HTTPResponse(405, text: "Method not allowed")
        }
        return HTTPResponse(204, headers: HTTPHeaders())
    }

    /// A device gets one notification, however many of the interests it has.
    private mutating func publish(_ body: JSON, _ context: inout Context) -> HTTPResponse {
        guard let interests = body["interests"]?.elements?.compactMap(\.string), !interests.isEmpty else {
            return HTTPResponse(400, text: "interests must be a list of names")
        }
        for index in durable.indices(followingAnyOf: interests) {
            if durable.devices[index].notifications.count == Self.backlogLimit {
                durable.devices[index].notifications.removeFirst()
                context.note(.overflowed)
            }
            durable.devices[index].notifications.append(body["apns"] ?? [:])
            durable.devices[index].last += 1
            deliver(to: index, &context)
        }
        return HTTPResponse(202, json: [:])
    }

    private mutating func deliver(to index: Int, _ context: inout Context) {
        let device = durable.devices[index]
        guard !device.notifications.isEmpty, let (stream, request) = polls.removeValue(forKey: index) else { return }
        let reply: JSON = ["last": JSON(device.last), "notifications": .array(device.notifications)]
        respond(to: request, with: HTTPResponse(200, json: reply), on: stream, &context)
    }
}
