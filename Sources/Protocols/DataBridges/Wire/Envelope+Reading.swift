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

extension Envelope.Fields {
    private static var commaAndNull: UInt64 { 0x6c_6c75_6e2c }

    /// Reads in one pass what is spelt as the libraries spell most messages: with a payload, in ASCII, and with no
    /// spaces, escapes or signs. It accepts only valid JSON, and nil says only that the spelling is another.
    fileprivate init?(usuallySpelt text: Span<UInt8>) {
        guard text.starts(with: #"["db","#), text.count > 8, text[6].isDigit, text[text.count - 1] == "]" else {
            return nil
        }
        self.init(type: .system, hasPayload: false)
        // Each argument is read with the comma before it.
        var (index, count) = (5, 0)
        while index < text.count &- 1 {
            while index <= text.count &- 8, text.word(at: index) & 0xff_ffff_ffff == Self.commaAndNull {
                (index, count) = (index &+ 5, count &+ 1)
            }
            guard text[index] == ",", let position = Envelope.Position(rawValue: count),
                let end = read(position, in: text, from: index &+ 1)
            else { return nil }
            (index, count) = (end, count &+ 1)
        }
        guard index == text.count &- 1, count == 16, hasPayload else { return nil }
    }

    /// Returns where the argument ends. The text's closing bracket stops every search.
    private mutating func read(_ position: Envelope.Position, in text: Span<UInt8>, from start: Int) -> Int? {
        switch text[start] {
        case "\"":
            let end = text.firstIndex(from: start &+ 1) {
                $0.outsideASCII(orBelow: 0x20) | $0.equal(UInt8(ascii: "\"")) | $0.equal(UInt8(ascii: "\\"))
            }
            guard end < text.count, text[end] == "\"" else { return nil }
            return set(position, to: UInt32(truncatingIfNeeded: start &+ 1)..<UInt32(truncatingIfNeeded: end))
                ? end &+ 1 : nil
        case "0":
            return set(position, to: 0) ? start &+ 1 : nil
        case let digit where digit.isDigit:
            var (end, number) = (start, 0)
            while text[end].isDigit { (end, number) = (end &+ 1, number &* 10 &+ Int(text[end] &- 0x30)) }
            return end &- start <= 18 && set(position, to: number) ? end : nil
        case "{" where position == .payload && text.extracting(start..<text.count).starts(with: Envelope.placeholder):
            hasPayload = true
            return start &+ Envelope.placeholder.utf8CodeUnitCount
        case "n" where text.extracting(start..<text.count).starts(with: "null"):
            return start &+ 4
        case "t" where text.extracting(start..<text.count).starts(with: "true"):
            return set(position, to: true) ? start &+ 4 : nil
        case "f" where text.extracting(start..<text.count).starts(with: "false"):
            return set(position, to: false) ? start &+ 5 : nil
        default:
            return nil
        }
    }

    // Each of these returns false if the position is for another type.

    private mutating func set(_ position: Envelope.Position, to string: Range<UInt32>) -> Bool {
        switch position {
        case .subject: subject = string
        case .rsub: rsub = string
        case .sid: handle = string
        case .fenceid: target = string
        case .sourceid: source = string
        case .sourceip: sourceInfo = string
        case .oqueumonitorid: sequence = string
        default: return position == .rtrackstat
        }
        return true
    }

    private mutating func set(_ position: Envelope.Position, to number: Int) -> Bool {
        switch position {
        case .type:
            guard let known = MessageType(number: number) else { return false }
            type = known
        case .t1: time = number
        case .latency: latency = number
        default: return position == .globmatch || position == .replylatency
        }
        return true
    }

    private mutating func set(_ position: Envelope.Position, to flag: Bool) -> Bool {
        switch position {
        case .rspend: isLast = flag
        case .rtrack: isTracked = flag
        default: return false
        }
        return true
    }
}
