import SquallCodecs
import SquallCore

/// One event of a request to `/events` or `/batch_events`, as it was given.
struct APIEvent {
    /// The most events in a request, and the most channels of one.
    static var batchLimit: Int { 10 }
    static var channelLimit: Int { 100 }

    private(set) var name: Bytes = Bytes()
    private(set) var channels: [Bytes] = []
    /// Nil unless it is a string.
    private(set) var data: Bytes?
    /// The socket to leave out.
    private(set) var socketID: Bytes?
    /// The attributes that the reply is to give for each channel.
    private(set) var info: [Bytes] = []

    /// Text that is no JSON object gives an event with nothing in it.
    init(parsing text: Bytes) {
        var stencil = JSONStencil()
        if let name = stencil.string(after: #"{"name":""#, in: text.span),
            let channel = stencil.string(after: #","channels":[""#, in: text.span),
            let data = stencil.string(after: #"],"data":""#, in: text.span), stencil.ends(with: "}", in: text.span)
        {
            (self.name, channels, self.data) = (name.text(in: text), [channel.text(in: text)], data.text(in: text))
            return
        }
        do { try read(text) } catch { (name, channels, data, socketID, info) = (Bytes(), [], nil, nil, []) }
    }

    /// A request to `/events` may have any parameter in its query. Where the body has it too, the body's counts.
    private init(of request: HTTPRequest) {
        self.init(parsing: request.body)
        guard Self.hasParameters(in: request.queryText),
            request.body.isEmpty || (try? JSON(parsing: request.body))?.members != nil
        else { return }
        let query = request.query
        if name.isEmpty { name = query["name"] ?? Bytes() }
        if channels.isEmpty { channels = query.fields.filter { $0.name == "channels[]" }.map(\.value) }
        if channels.isEmpty, let single = query["channel"] { channels = [single] }
        // Escapes can spell bytes that are no text, and that no client could be sent.
        data = data ?? query["data"].flatMap { Bytes($0.text) == $0 ? $0 : nil }
        name = Bytes(name.text) == name ? name : Bytes()
        socketID = socketID ?? query["socket_id"]
        if info.isEmpty { info = query["info"]?.parts(separatedBy: ",") ?? [] }
    }

    /// Whether there is more in it than a signature, which is all that SDKs put there.
    private static func hasParameters(in query: Bytes) -> Bool {
        let text = query.span
        var start = 0
        while start < text.count {
            let field = text.extracting(start..<text.count)
            guard field.starts(with: "auth_") || field.starts(with: "body_md5=") else { return true }
            start += (field.firstIndex(of: UInt8(ascii: "&")) ?? field.count) + 1
        }
        return false
    }

    private mutating func read(_ text: Bytes) throws(JSONError) {
        var (members, list, single) = (JSONMembers(), nil as JSONToken?, nil as JSONToken?)
        while let (key, value) = try members.next(in: text.span) {
            if key.equals("name", in: text) {
                name = value.string(in: text) ?? Bytes()
            } else if key.equals("data", in: text) {
                data = value.string(in: text)
            } else if key.equals("channels", in: text) {
                list = value.kind == .beginArray ? value : nil
            } else if key.equals("channel", in: text) {
                single = value
            } else if key.equals("socket_id", in: text) {
                socketID = value.string(in: text)
            } else if key.equals("info", in: text) {
                info = value.string(in: text)?.parts(separatedBy: ",") ?? []
            }
        }
        if let list = list?.text(in: text) {
            try JSONElements.forEach(in: list.span) { channels.append($0.string(in: list) ?? Bytes()) }
        } else if let single {
            channels = [single.string(in: text) ?? Bytes()]
        }
    }

    /// The events that a request publishes: none, if it does something else.
    static func all(in request: HTTPRequest) -> [APIEvent] {
        guard request.method.span.equals("POST"),
            let route = request.path.removing(prefix: "/apps/")?.split(at: "/")?.after
        else { return [] }
        if route.span.equals("events") { return [APIEvent(of: request)] }
        return route == "batch_events" ? batch(in: request.body) : []
    }

    static func batch(in body: Bytes) -> [APIEvent] {
        ((try? JSON(parsing: body))?["batch"]?.elements ?? []).map { APIEvent(parsing: $0.encoded()) }
    }
}

extension [APIEvent] {
    func summary(_ type: MessageType) -> MessageSummary {
        MessageSummary(type, channel: first?.channels.first ?? Bytes(), name: first?.name ?? Bytes())
    }

    /// Each event with each of its channels. A request over the limits is sure to fail, and what is beyond them is left out.
    func forEachMessage(_ body: (APIEvent, _ channel: Bytes) -> Void) {
        for event in prefix(APIEvent.batchLimit + 1) {
            for channel in event.channels.prefix(APIEvent.channelLimit + 1) { body(event, channel) }
        }
    }

    /// Notes a publish for each message. Returns their tickets, and those among them whose hops are to be noted.
    func notePublishes(numberedFrom serial: inout UInt32, _ context: inout Context) -> (
        all: [Ticket], tracked: [Ticket]
    ) {
        var tickets: (all: [Ticket], tracked: [Ticket]) = ([], [])
        forEachMessage { event, channel in
            serial &+= 1
            let data = event.data ?? Bytes()
            tickets.all.append(Ticket(serial))
            if data.mayRepeat { tickets.tracked.append(Ticket(serial)) }
            context.notePublish(channel: channel, name: event.name, data: data, ticket: Ticket(serial))
            if let socketID = event.socketID { context.note(.withheld(from: context.symbol(socketID))) }
        }
        return tickets
    }
}
