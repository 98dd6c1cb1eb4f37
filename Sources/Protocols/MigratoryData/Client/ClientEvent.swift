import SquallCore

typealias Status = MigratoryData.Status

extension Status {
    init(_ result: PublishResult) {
        self =
            switch result {
            case .accepted: .publishOK
            case .failed: .publishFailed
            case .denied: .publishDenied
            case .tooLarge: .tooLarge
            }
    }
}

enum ClientEvent {
    static let status: EventType = EventType(
        "status", "A status notification. code is the SDK's name for it, without NOTIFY_",
        fields: [EventField("code", .first, .choice(Status.allCases.map(\.rawValue))), EventField("info", .data)])
    static let log: EventType = EventType(
        "log", "A line of the SDK's log",
        fields: [
            EventField("level", .first, .choice(ClientOptions.LogLevel.allCases.map(\.rawValue))),
            EventField("message", .data),
        ])

    static let optionSet: EventType = EventType(
        "option_set", "A setter changed an option", fields: [EventField("option", .first)])

    /// The fourth label is the head of the message's frame, which costs a delivery no encoding.
    static let message: EventType = EventType(
        EventType.message.name, EventType.message.help,
        fields: [
            EventField("channel", .first), EventField("subject", .first), EventField("data", .data),
            field("type", .choice(Delivery.Kind.allCases.map(\.rawValue))) { Bytes($0.kind.rawValue) },
            field("qos", .choice(QoS.allCases.map(\.rawValue))) { Bytes($0.message.publication.qos.rawValue) },
            field("retained", .number) { Bytes(String($0.message.publication.isRetained)) },
            field("compressed", .number) { Bytes(String($0.message.publication.isCompressed)) },
            field("closure") { $0.message.publication.closure },
            field("reply_subject") { $0.message.publication.replySubject },
            field("epoch", .number) { $0.message.isGuaranteed ? Bytes(decimal: $0.message.position.epoch) : Bytes() },
            field("seq", .number) { $0.message.isGuaranteed ? Bytes(decimal: $0.message.position.number) : Bytes() },
        ])

    static let all: [EventType] =
        [EventType.state(Client.State.self), status, message, .reply, log, optionSet]
        + EventType.messages(Frame.Kind.self)

    private static func field(
        _ name: String, _ form: EventField.Form = .text, _ read: @escaping @Sendable (Delivery) -> Bytes
    ) -> EventField {
        EventField(name, .fourth, form) { Delivery(head: $0).map(read).flatMap { $0.isEmpty ? nil : $0 } }
    }
}

extension Delivery {
    /// All but its content.
    init?(head: Bytes) {
        self.init()
        guard (try? fill(from: head)) != nil else { return nil }
    }
}

extension Context {
    mutating func emit(_ status: Status, _ info: Bytes) {
        emit(Event(ClientEvent.status.kind, symbol(text: status.rawValue), data: info))
    }

    /// `body` is that of the message's frame.
    mutating func deliver(_ outline: DeliveryOutline, in body: Bytes, on subject: Symbol) {
        var content = body.slice(outline.headLength..<body.count)
        if outline.isCompressed {
            guard let inflated = Publication.inflated(content) else {
                return emitError(
                    code: "corrupt", channel: body.slice(outline.subject), "a compressed message does not inflate")
            }
            content = inflated
        }
        if content.mayRepeat { note(.arrivedWithID(outline.id.fingerprint)) }
        let head = symbol(body.span.extracting(first: outline.headLength))
        emit(Event(.message, subject, .none, .none, head, data: content))
    }

    /// `content` is the publication's before any compression.
    mutating func notePublish(_ publication: Publication, content: Bytes) {
        notePublish(
            channel: publication.subject, name: Bytes(), data: content, ticket: publication.ticket, to: .everyone)
        if content.mayRepeat { note(.publishedWithID(publication.id.fingerprint)) }
    }
}
