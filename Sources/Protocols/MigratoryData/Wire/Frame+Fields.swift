import SquallCore

/// A client's first frame.
struct Hello: Layout {
    static var currentVersion: Int { 1 }

    var version: Int = currentVersion
    /// Allows the server to pad its frames, which Squall's does not.
    var isPadded: Bool = false
    var token: Bytes = Bytes()
    var externalToken: Bytes = Bytes()

    mutating func code(_ coder: inout some Coder & ~Copyable) {
        coder.number("version", &version)
        coder.flag("padded", &isPadded)
        coder.text("token", &token)
        coder.text("external_token", &externalToken)
    }
}

/// The answer to a hello.
struct Welcome: Layout {
    enum Verdict: String, Choice {
        case ok, denied
        /// The member serves nobody just now, and the client is to try another.
        case unavailable
    }

    var verdict: Verdict = .ok
    var reason: Bytes = Bytes()
    /// Positions mean something only within one cluster.
    var cluster: Bytes = Bytes()
    var delivery: QoS = .guaranteed
    /// What the HTTP transport's requests name the session by.
    var session: Int = 0
    var keepAliveMilliseconds: Int = 5000
    var sizeLimit: Int = 65_536

    mutating func code(_ coder: inout some Coder & ~Copyable) {
        coder.choice("verdict", &verdict)
        coder.text("reason", &reason)
        coder.text("cluster", &cluster)
        coder.choice("delivery", &delivery)
        coder.number("session", &session)
        coder.number("keep_alive", &keepAliveMilliseconds)
        coder.number("size_limit", &sizeLimit)
    }
}

struct Subscribe: Layout {
    enum Mode: String, Choice {
        case new
        /// Goes on from `position`.
        case resume
        /// Was subscribed, but in another cluster.
        case lost
    }

    /// Tells the answer to this request from those to earlier ones for the subject.
    var request: Int = 0
    var mode: Mode = .new
    var position: Position = .start
    var history: Int = 0
    var subject: Bytes = Bytes()

    mutating func code(_ coder: inout some Coder & ~Copyable) {
        coder.number("request", &request)
        coder.choice("mode", &mode)
        coder.mark("position", &position)
        coder.number("history", &history)
        coder.rest("subject", &subject)
    }
}

/// The answer to a subscribe. It comes again, unasked, when a subscription loses its thread or its right.
struct Subscribed: Layout {
    enum Outcome: String, Choice {
        case new, sync, resync, denied
    }

    var request: Int = 0
    var outcome: Outcome = .new
    /// The guaranteed messages that follow go on from here, and up to `head` they are from the cache.
    var position: Position = .start
    var head: Position = .start
    var subject: Bytes = Bytes()

    mutating func code(_ coder: inout some Coder & ~Copyable) {
        coder.number("request", &request)
        coder.choice("outcome", &outcome)
        coder.mark("position", &position)
        coder.mark("head", &head)
        coder.rest("subject", &subject)
    }
}

struct PublishAck: Layout {
    var number: Int = 0
    var result: PublishResult = .accepted
    /// Where an accepted message was put.
    var stamp: Stamp = .start
    var position: Position = .start
    var subject: Bytes = Bytes()

    mutating func code(_ coder: inout some Coder & ~Copyable) {
        coder.number("number", &number)
        coder.choice("result", &result)
        coder.mark("stamp", &stamp)
        coder.mark("position", &position)
        coder.rest("subject", &subject)
    }
}

enum TokenStatus: String, Choice, Error {
    case valid = "TOKEN_VALID"
    case updated = "TOKEN_UPDATED"
    case toExpire = "TOKEN_TO_EXPIRE"
    case expired = "TOKEN_EXPIRED"
    case invalid = "TOKEN_INVALID"
}
