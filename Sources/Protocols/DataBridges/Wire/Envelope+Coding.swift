import SquallCore
import SquallWire

extension Envelope {
    /// Why something that came on a socket is no envelope.
    enum Flaw: Error, Equatable {
        case packet(SocketIO.Failure)
        case notAnEvent
        case length(Int)
        case wrongType(Position)
        case unknownType(Int)
        case attachments(Int)
    }

    /// Reads an event's arguments, strictly: the iOS library crashes on a wrong type.
    init(arguments text: Bytes, attachment: Bytes, attachments: Int) throws(Flaw) {
        self.init(type: .system, payload: attachment, hasPayload: false)
        var (elements, count, flaw) = (JSONElements(), 0, Flaw?.none)
        let span = text.span
        do {
            guard try elements.next(in: span)?.equals("db", in: text) == true else { throw JSONError.truncated }
            while let token = try elements.next(in: span) {
                if token.kind != .null || count == 0, flaw == nil, let position = Position(rawValue: count) {
                    flaw = take(token, at: position, in: text)
                }
                count += 1
            }
        } catch {
            throw .notAnEvent
        }
        guard count == 16 else { throw .length(count) }
        if let flaw { throw flaw }
        guard attachments == (hasPayload ? 1 : 0) else { throw .attachments(attachments) }
    }

    private mutating func take(_ token: JSONToken, at position: Position, in text: Bytes) -> Flaw? {
        switch (position, token.kind) {
        case (.subject, .string): subject = token.text(in: text)
        case (.rsub, .string): rsub = token.text(in: text)
        case (.sid, .string): handle = token.text(in: text)
        case (.fenceid, .string): target = token.text(in: text)
        case (.sourceid, .string): source = token.text(in: text)
        case (.sourceip, .string): sourceInfo = token.text(in: text)
        case (.oqueumonitorid, .string): sequence = token.text(in: text)
        case (.rtrackstat, .string), (.rspend, .false), (.rtrack, .false): break
        case (.rspend, .true): isLast = true
        case (.rtrack, .true): isTracked = true
        case (.payload, .beginObject) where Self.isPlaceholder(token, in: text): hasPayload = true
        case (.type, .number), (.t1, .number), (.latency, .number), (.globmatch, .number), (.replylatency, .number):
            guard let number = token.integer(in: text) else { return .wrongType(position) }
            if position == .t1 { time = number }
            if position == .latency { latency = number }
            guard position == .type else { break }
            guard let known = MessageType(number: number) else { return .unknownType(number) }
            type = known
        default: return .wrongType(position)
        }
        return nil
    }

    private static func isPlaceholder(_ token: JSONToken, in text: Bytes) -> Bool {
        if token.equals(placeholder, in: text) { return true }
        let json = try? JSON(parsing: token.text(in: text))
        return json?["_placeholder"] == .bool(true) && json?["num"]?.integer == 0
    }

    /// The Socket.IO packet, which the payload follows in a frame of its own.
    func text(withNumericHandle isNumeric: Bool = false) -> Bytes {
        var output = [UInt8](capacity: 160 + subject.count + target.count + source.count + sourceInfo.count)
        func add(_ text: Bytes) {
            guard !text.isEmpty else { return output.append(literal: ",null") }
            output.append(UInt8(ascii: ","))
            output.append(jsonString: text.span)
        }
        func add(_ number: Int?) {
            guard let number else { return output.append(literal: ",null") }
            output.append(UInt8(ascii: ","))
            output.append(decimal: number)
        }
        output.append(literal: hasPayload ? #"451-["db""# : #"42["db""#)
        add(type.number)
        add(subject)
        add(rsub)
        if isNumeric { add(handle.unsigned()) } else { add(handle) }
        output.append(UInt8(ascii: ","))
        if hasPayload { output.append(literal: Self.placeholder) } else { output.append(literal: "null") }
        add(target)
        output.append(literal: isLast ? ",true" : type == .rpcResponse || type == .cfResponse ? ",false" : ",null")
        output.append(literal: isTracked ? ",true,null" : ",null,null")
        add(time == 0 ? nil : time)
        add(latency)
        output.append(literal: ",0")
        add(source)
        add(sourceInfo)
        output.append(literal: ",null")
        add(sequence)
        output.append(UInt8(ascii: "]"))
        return Bytes(output)
    }
}

/// Reads one direction of a socket.
struct EnvelopeReader {
    enum Speech {
        case envelope(Envelope)
        /// Any packet but an event.
        case packet(SocketIO.Packet)
    }

    private(set) var decoder: SocketIO.Decoder

    init(_ revision: SocketIO.Revision) { decoder = SocketIO.Decoder(revision) }

    /// Nil while an attachment is awaited.
    mutating func read(_ data: Bytes, isText: Bool) throws(Envelope.Flaw) -> Speech? {
        let packet: SocketIO.Packet?
        do {
            packet = try isText ? decoder.read(text: data) : decoder.read(binary: data)
        } catch {
            throw .packet(error)
        }
        guard case .event(let arguments, let attachment, let count) = packet else { return packet.map(Speech.packet) }
        return .envelope(try Envelope(arguments: arguments, attachment: attachment, attachments: count))
    }

    /// For those who only listen, and leave flaws to the referee.
    mutating func overhear(_ message: WebSocketMessage) -> Speech? {
        switch message {
        case .text(let text): try? read(text, isText: true)
        case .binary(let data): try? read(data, isText: false)
        case .ping, .pong, .close: nil
        }
    }
}
