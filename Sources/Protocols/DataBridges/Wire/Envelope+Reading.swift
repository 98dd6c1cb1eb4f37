import SquallCodecs
import SquallCore

extension Envelope {
    /// Why an event is no envelope.
    enum Flaw: Error, Equatable {
        case notAnEvent
        case length(Int)
        case wrongType(Position)
        case unknownType(Int)
        case attachments(Int)
    }

    /// Reads an event's arguments, strictly: the iOS library crashes on a wrong type.
    init(_ event: SocketIO.Event) throws(Flaw) {
        if event.attachments == 1, let fields = Fields(usuallySpelt: event.arguments.span) {
            self.init(fields, in: event.arguments, payload: event.attachment)
        } else {
            try self.init(anySpelling: event)
        }
    }

    /// Its strings are gathered in a text of their own, without their escapes.
    init(anySpelling event: SocketIO.Event) throws(Flaw) {
        let text = event.arguments
        var tokens: [JSONToken] = []
        tokens.reserveCapacity(17)
        guard (try? JSONElements.forEach(in: text.span) { tokens.append($0) }) != nil, let name = tokens.first,
            name.kind == .string, name.equals("db", in: text)
        else { throw .notAnEvent }
        guard tokens.count == 17 else { throw .length(tokens.count - 1) }

        var strings = Bytes(capacity: text.count)
        func token(_ position: Position) -> JSONToken { tokens[position.rawValue + 1] }
        func string(_ position: Position) throws(Flaw) -> Range<UInt32> {
            guard token(position).kind != .null else { return 0..<0 }
            guard token(position).kind == .string else { throw .wrongType(position) }
            let start = strings.count
            token(position).withText(in: text) { strings.append($0) }
            return UInt32(start)..<UInt32(strings.count)
        }
        func integer(_ position: Position) throws(Flaw) -> Int? {
            guard token(position).kind != .null else { return nil }
            guard let number = token(position).integer(in: text) else { throw .wrongType(position) }
            return number
        }
        func flag(_ position: Position) throws(Flaw) -> Bool {
            let kind = token(position).kind
            guard kind == .null || kind == .true || kind == .false else { throw .wrongType(position) }
            return kind == .true
        }
        guard let number = try integer(.type) else { throw .wrongType(.type) }
        guard let type = MessageType(number: number) else { throw .unknownType(number) }
        let hasPayload = token(.payload).kind != .null
        guard !hasPayload || Self.isPlaceholder(token(.payload), in: text) else { throw .wrongType(.payload) }
        _ = try (string(.rtrackstat), integer(.globmatch), integer(.replylatency))
        let fields = try Fields(
            type: type, subject: string(.subject), rsub: string(.rsub), handle: string(.sid), target: string(.fenceid),
            source: string(.sourceid), sourceInfo: string(.sourceip), sequence: string(.oqueumonitorid),
            time: integer(.t1) ?? 0, latency: integer(.latency), isLast: flag(.rspend), isTracked: flag(.rtrack),
            hasPayload: hasPayload)
        guard event.attachments == (hasPayload ? 1 : 0) else { throw .attachments(event.attachments) }
        self.init(fields, in: strings, payload: event.attachment)
    }

    private static func isPlaceholder(_ token: JSONToken, in text: Bytes) -> Bool {
        guard token.kind == .beginObject else { return false }
        if token.equals(placeholder, in: text) { return true }
        let json = try? JSON(parsing: token.text(in: text))
        return json?["_placeholder"] == .bool(true) && json?["num"]?.integer == 0
    }
}
