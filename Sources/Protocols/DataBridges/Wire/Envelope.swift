import SquallCodecs
import SquallCore

/// A message: the Socket.IO event `db` with sixteen arguments. Empty text stands for null.
struct Envelope: Equatable {
    /// The arguments in order, by the names that the libraries give them.
    enum Position: Int, CaseIterable {
        case type, subject, rsub, sid, payload, fenceid, rspend, rtrack, rtrackstat, t1, latency, globmatch
        case sourceid, sourceip, replylatency, oqueumonitorid

        var name: Bytes { Bytes(String(describing: self)) }
    }

    /// What stands in the payload's position, for the attachment that follows.
    static var placeholder: StaticString { #"{"_placeholder":true,"num":0}"# }
    /// Marks a response as an exception.
    static let exception: Bytes = "EXP"

    var type: MessageType
    /// An event's or function's name, a result, or in a response the reply id.
    var subject: Bytes = Bytes()
    /// In a call the reply id, and in a response an error's code.
    var rsub: Bytes = Bytes()
    /// The library's own number for a channel, server or call. In a backend's publish, a session.
    var handle: Bytes = Bytes()
    /// A channel, an RPC server or a session.
    var target: Bytes = Bytes()
    var payload: Bytes = Bytes()
    var source: Bytes = Bytes()
    /// The sender's session, or the `conn_info` of its token.
    var sourceInfo: Bytes = Bytes()
    var sequence: Bytes = Bytes()
    /// Milliseconds since 1970, or zero.
    var time: Int = 0
    var latency: Int?
    var isLast: Bool = false
    var isTracked: Bool = false
    var hasPayload: Bool = true

    var isSuccess: Bool { subject.span.equals("success") }
    var systemSubject: SystemSubject? { type == .system ? SystemSubject(rawValue: subject.text) : nil }

    var summary: MessageSummary {
        // Reply ids and handles never repeat, and would fill the table of names.
        let isNamed = CallKind(of: type).map { $0.call == type } ?? true
        return MessageSummary(type, channel: target, name: isNamed ? subject : Bytes())
    }
}

extension Envelope {
    init(_ subject: SystemSubject, payload: Bytes = Bytes(), time: Int = 0) {
        self.init(type: .system, subject: Bytes(subject.rawValue), payload: payload, time: time)
    }

    /// The answer to a greeting or an `rttping`, or nil if that has no time to echo.
    var pong: Envelope? { time == 0 ? nil : Envelope(.rttpong, payload: payload, time: time) }

    /// The payload of an exception.
    static func describing(exception code: Bytes, _ message: Bytes) -> Bytes {
        JSON(members: ["c": .string(code), "m": .string(message)]).encoded()
    }

    /// Whether the payload is just what a library makes of an exception.
    var looksLikeException: Bool {
        guard payload.span.starts(with: #"{"c":"#), let json = try? JSON(parsing: payload) else { return false }
        return json.members?.count == 2 && json["c"]?.string != nil && json["m"]?.string != nil
    }

    /// Nil unless the payload has the form of an exception's.
    var exception: (code: Bytes, message: Bytes)? {
        guard payload.span.starts(with: "{"), let json = try? JSON(parsing: payload), let code = json["c"] else {
            return nil
        }
        return (code.text, json["m"]?.text ?? Bytes())
    }
}
