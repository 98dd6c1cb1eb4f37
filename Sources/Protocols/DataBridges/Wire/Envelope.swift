import SquallCodecs
import SquallCore

/// A message: the Socket.IO event `db` with sixteen arguments. Empty text stands for null.
///
/// It is read where it lies, so a field costs nothing until it is asked for. One to be sent is an ``OutgoingEnvelope``.
struct Envelope {
    /// The arguments in order, by the names that the libraries give them.
    enum Position: Int, CaseIterable {
        case type, subject, rsub, sid, payload, fenceid, rspend, rtrack, rtrackstat, t1, latency, globmatch
        case sourceid, sourceip, replylatency, oqueumonitorid

        var name: Bytes { Bytes(String(describing: self)) }
    }

    /// The values of the arguments. Those of strings are where they lie in a text.
    struct Fields {
        var type: MessageType
        var subject: Range<UInt32> = 0..<0
        var rsub: Range<UInt32> = 0..<0
        var handle: Range<UInt32> = 0..<0
        var target: Range<UInt32> = 0..<0
        var source: Range<UInt32> = 0..<0
        var sourceInfo: Range<UInt32> = 0..<0
        var sequence: Range<UInt32> = 0..<0
        var time: Int = 0
        var latency: Int?
        var isLast: Bool = false
        var isTracked: Bool = false
        var hasPayload: Bool
    }

    /// What stands in the payload's position, for the attachment that follows.
    static var placeholder: StaticString { #"{"_placeholder":true,"num":0}"# }
    /// Marks a response as an exception.
    static let exception: Bytes = "EXP"

    private let fields: Fields
    private let text: Bytes
    let payload: Bytes

    init(_ fields: Fields, in text: Bytes, payload: Bytes) {
        self.fields = fields
        self.text = text
        self.payload = payload
    }

    var type: MessageType { fields.type }
    /// An event's or function's name, a result, or in a response the reply id.
    var subject: Bytes { string(at: fields.subject) }
    /// In a call the reply id, and in a response an error's code.
    var rsub: Bytes { string(at: fields.rsub) }
    /// The library's own number for a channel, server or call. In a backend's publish, a session.
    var handle: Bytes { string(at: fields.handle) }
    /// A channel, an RPC server or a session.
    var target: Bytes { string(at: fields.target) }

    var source: Bytes { string(at: fields.source) }
    /// The sender's session, or the `conn_info` of its token.
    var sourceInfo: Bytes { string(at: fields.sourceInfo) }
    var sequence: Bytes { string(at: fields.sequence) }
    /// Milliseconds since 1970, or zero.
    var time: Int { fields.time }
    var latency: Int? { fields.latency }
    var isLast: Bool { fields.isLast }
    var isTracked: Bool { fields.isTracked }
    var hasPayload: Bool { fields.hasPayload }

    var isSuccess: Bool { subject.span.equals("success") }
    var systemSubject: SystemSubject? { type == .system ? SystemSubject(rawValue: subject) : nil }

    var summary: MessageSummary { type.summary(subject: subject, target: target) }

    /// The handle, for keeping. It is copied only out of a text that is far longer than most.
    var keptHandle: Bytes { text.count <= 256 ? handle : handle.compacted }

    private func string(at range: Range<UInt32>) -> Bytes {
        range.isEmpty ? Bytes() : text.slice(Int(range.lowerBound)..<Int(range.upperBound))
    }
}

extension Envelope {
    /// The answer to a greeting or an `rttping`, or nil if that has no time to echo.
    var pong: OutgoingEnvelope? { time == 0 ? nil : OutgoingEnvelope(.rttpong, payload: payload, time: time) }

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
