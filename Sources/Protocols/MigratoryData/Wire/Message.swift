import SquallCodecs
import SquallCore

typealias QoS = MigratoryData.QoS

/// A message as its publisher gives it.
struct Publication: Layout {
    /// The same however often the publication is sent.
    struct ID: Equatable {
        var publisher: Int = 0
        var number: Int = 0

        var fingerprint: Fingerprint {
            var fingerprint = Fingerprint()
            fingerprint.add(UInt64(truncatingIfNeeded: publisher), UInt64(truncatingIfNeeded: number))
            return fingerprint
        }

        /// For a ``NumberMap``.
        var key: Int { fingerprint.key }
    }

    var id: ID = ID()
    var subject: Bytes = Bytes()
    var qos: QoS = .guaranteed
    var isRetained: Bool = true
    var isCompressed: Bool = false
    var closure: Bytes = Bytes()
    var replySubject: Bytes = Bytes()
    var content: Bytes = Bytes()

    mutating func code(_ coder: inout some Coder & ~Copyable) {
        coder.number("publisher", &id.publisher)
        coder.number("number", &id.number)
        coder.text("subject", &subject)
        coder.choice("qos", &qos)
        coder.flag("retained", &isRetained)
        coder.flag("compressed", &isCompressed)
        coder.text("closure", &closure)
        coder.text("reply_subject", &replySubject)
        coder.rest("content", &content)
    }

    /// The most that a server can be set to take.
    static var contentLimit: ByteCount { .mebibytes(8) }

    /// As the application is to have it, or nil if it does not inflate.
    var plainContent: Bytes? { isCompressed ? Self.inflated(content) : content }

    static func inflated(_ content: Bytes) -> Bytes? { try? Zlib.inflated(content, limit: contentLimit) }

    /// Why no server takes it, if so. The limit is on the content as the application gave it.
    func flaw(limit: ByteCount) -> PublishResult? {
        guard subject.isSubject, replySubject.isEmpty || replySubject.isSubject, !content.isEmpty else {
            return .failed
        }
        guard content.count <= limit.bytes, closure.count <= Bytes.nameLimit else { return .tooLarge }
        guard isCompressed else { return nil }
        do {
            return try Zlib.inflated(content, limit: limit).isEmpty ? .failed : nil
        } catch {
            return error == .tooLarge ? .tooLarge : .failed
        }
    }
}

/// The raw values are those of the REST interface.
enum PublishResult: String, Choice {
    case accepted = "OK"
    case failed = "FAILED"
    case denied = "DENY"
    case tooLarge = "MESSAGE_SIZE_LIMIT_EXCEEDED"
}

/// A publication to which a coordinator has given its place.
struct Message: Layout {
    var stamp: Stamp = .start
    /// That of the subject's guaranteed message before this one.
    var previous: Position = .start
    /// A message of standard quality uses up none, and so has the previous one.
    var position: Position = .start
    var publication: Publication = Publication()

    var isGuaranteed: Bool { publication.qos == .guaranteed }

    mutating func code(_ coder: inout some Coder & ~Copyable) {
        coder.mark("stamp", &stamp)
        coder.mark("previous", &previous)
        coder.mark("position", &position)
        publication.code(&coder)
    }
}

/// A message on its way to a subscriber.
struct Delivery: Layout {
    enum Kind: String, Choice {
        case snapshot = "SNAPSHOT"
        case update = "UPDATE"
        case recovered = "RECOVERED"
        case historical = "HISTORICAL"
    }

    var kind: Kind = .update
    var message: Message = Message()

    var summary: MessageSummary {
        MessageSummary(Frame.Kind.message, channel: message.publication.subject, name: Bytes(kind.rawValue))
    }

    mutating func code(_ coder: inout some Coder & ~Copyable) {
        coder.choice("kind", &kind)
        message.code(&coder)
    }
}

extension Bytes {
    /// The longest subject, closure or external token.
    static var nameLimit: Int { 1024 }

    /// Whether this is UTF-8 in the shape of an absolute path, with no empty segment.
    var isSubject: Bool {
        let span = span
        guard (2...Self.nameLimit).contains(count), span[0] == "/", span[count - 1] != "/" else { return false }
        for index in 1..<count where span[index] == "/" && span[index - 1] == "/" { return false }
        return span.firstInvalidUTF8 == nil
    }
}
