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
        let text = event.arguments
        guard let elements = try? JSONElements(parsing: text.span, usualObject: Self.placeholder), elements.count > 0,
            elements[0].kind == .string, elements[0].equals("db", in: text)
        else { throw .notAnEvent }
        guard elements.count == 17 else { throw .length(elements.count - 1) }

        @inline(__always) func token(_ position: Position) -> JSONToken { elements[position.rawValue + 1] }
        @inline(__always) func string(_ position: Position) throws(Flaw) -> Bytes {
            guard token(position).kind != .null else { return Bytes() }
            guard token(position).kind == .string else { throw .wrongType(position) }
            return token(position).text(in: text)
        }
        @inline(__always) func integer(_ position: Position) throws(Flaw) -> Int? {
            guard token(position).kind != .null else { return nil }
            guard let number = token(position).integer(in: text) else { throw .wrongType(position) }
            return number
        }
        @inline(__always) func flag(_ position: Position) throws(Flaw) -> Bool {
            let kind = token(position).kind
            guard kind == .null || kind == .true || kind == .false else { throw .wrongType(position) }
            return kind == .true
        }
        guard let number = try integer(.type) else { throw .wrongType(.type) }
        guard let type = MessageType(number: number) else { throw .unknownType(number) }
        let hasPayload = token(.payload).kind != .null
        guard !hasPayload || Self.isPlaceholder(token(.payload), in: text) else { throw .wrongType(.payload) }
        _ = try (string(.rtrackstat), integer(.globmatch), integer(.replylatency))
        try self.init(
            type: type, subject: string(.subject), rsub: string(.rsub), handle: string(.sid), target: string(.fenceid),
            payload: event.attachment,
            source: string(.sourceid), sourceInfo: string(.sourceip), sequence: string(.oqueumonitorid),
            time: integer(.t1) ?? 0,
            latency: integer(.latency), isLast: flag(.rspend), isTracked: flag(.rtrack), hasPayload: hasPayload)
        guard event.attachments == (hasPayload ? 1 : 0) else { throw .attachments(event.attachments) }
    }

    private static func isPlaceholder(_ token: JSONToken, in text: Bytes) -> Bool {
        guard token.kind == .beginObject else { return false }
        if token.equals(placeholder, in: text) { return true }
        let json = try? JSON(parsing: token.text(in: text))
        return json?["_placeholder"] == .bool(true) && json?["num"]?.integer == 0
    }

    /// The Socket.IO packet, which the payload follows in a frame of its own.
    func text(withNumericHandle isNumeric: Bool = false) -> Bytes {
        let texts =
            subject.count + rsub.count + handle.count + target.count + source.count + sourceInfo.count + sequence.count
        // An escape may take six bytes for one.
        return Bytes(capacity: 192 + 6 * texts) { output in
            output.write(hasPayload ? #"451-["db""# : #"42["db""#)
            output.add(type.number)
            output.add(subject)
            output.add(rsub)
            if isNumeric { output.add(handle.unsigned()) } else { output.add(handle) }
            output.write(",")
            if hasPayload { output.write(Self.placeholder) } else { output.write("null") }
            output.add(target)
            output.write(isLast ? ",true" : type == .rpcResponse || type == .cfResponse ? ",false" : ",null")
            output.write(isTracked ? ",true,null" : ",null,null")
            output.add(time == 0 ? nil : time)
            output.add(latency)
            output.write(",0")
            output.add(source)
            output.add(sourceInfo)
            output.write(",null")
            output.add(sequence)
            output.write("]")
        }
    }
}

/// Further arguments.
extension ByteWriter {
    @inline(__always) fileprivate mutating func add(_ text: borrowing Bytes) {
        guard !text.isEmpty else { return write(",null") }
        write(",\"")
        if let escaped = text.escapedForJSON { write(escaped.span) } else { write(text.span) }
        write("\"")
    }

    @inline(__always) fileprivate mutating func add(_ number: Int?) {
        guard let number else { return write(",null") }
        write(",")
        write(decimal: number)
    }
}
