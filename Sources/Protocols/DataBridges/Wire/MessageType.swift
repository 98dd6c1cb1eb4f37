import SquallCore

/// Every kind of message. Scenarios know them as the `type` of `sent` and `received`, and scripts write them so.
enum MessageType: String, CaseIterable {
    case system, subscribe, connect, leave, publish, joined, left
    case serverSubscribe = "server_subscribe"
    case serverLeave = "server_leave"
    case serverPublish = "server_publish"
    case sendmsg, register, unregister, query, latency
    case rpcConnect = "rpc_connect"
    case rpcCall = "rpc_call"
    case rpcResponse = "rpc_response"
    case rpcTracker = "rpc_tracker"
    case rpcTimeout = "rpc_timeout"
    case rpcQueue = "rpc_queue"
    case cfCall = "cf_call"
    case cfResponse = "cf_response"
    case cfTracker = "cf_tracker"
    case cfTimeout = "cf_timeout"
    case cfQueue = "cf_queue"
    // These are of HTTP and Engine.IO, and go in no envelope.
    case login, ping, pong
    case loginReply = "login_reply"

    private static let byNumber: [MessageType?] = (0..<128).map { number in allCases.first { $0.number == number } }

    init?(number: Int) {
        guard Self.byNumber.indices.contains(number), let type = Self.byNumber[number] else { return nil }
        self = type
    }

    /// The envelope's first field.
    var number: Int? {
        switch self {
        case .system: 0
        case .subscribe: 11
        case .connect: 12
        case .leave: 13
        case .publish: 16
        case .joined: 17
        case .left: 18
        case .cfCall: 44
        case .cfResponse: 46
        case .cfTracker: 48
        case .cfTimeout: 49
        case .cfQueue: 50
        case .register: 51
        case .unregister: 52
        case .rpcConnect: 53
        case .rpcCall: 54
        case .query: 55
        case .rpcResponse: 56
        case .rpcTracker: 58
        case .rpcTimeout: 59
        case .rpcQueue: 60
        case .latency: 99
        case .serverSubscribe: 111
        case .serverLeave: 113
        case .serverPublish: 116
        case .sendmsg: 117
        case .login, .loginReply, .ping, .pong: nil
        }
    }

    func summary(subject: Bytes, target: Bytes) -> MessageSummary {
        // Reply ids and handles never repeat, and would fill the table of names.
        let isNamed = CallKind(of: self).map { $0.call == self } ?? true
        return MessageSummary(self, channel: target, name: isNamed ? subject : Bytes())
    }

    /// Whether it asks for a channel or an RPC server, or gives one up. The router answers with the same type.
    var isRequest: Bool {
        switch self {
        case .subscribe, .connect, .serverSubscribe, .register, .rpcConnect: true
        default: isRelease
        }
    }

    var isRelease: Bool { self == .leave || self == .serverLeave || self == .unregister }

    /// Whether only a backend may send it to the router.
    var needsSecret: Bool {
        switch self {
        case .serverSubscribe, .serverLeave, .serverPublish, .sendmsg, .register, .unregister, .cfCall: true
        default: false
        }
    }

    var isForRouterToSend: Bool {
        switch self {
        case .serverPublish, .sendmsg, .query, .latency, .rpcTimeout, .cfTimeout: false
        default: true
        }
    }

    var isForLibraryToSend: Bool {
        switch self {
        case .joined, .left, .rpcTracker, .cfTracker: false
        default: true
        }
    }
}

/// The subjects of system messages.
enum SystemSubject: Bytes {
    case greeting = "connection:success"
    case rttping, rttpong, reconnect
    case socketRateExceeded = "socket_ratelimit_exceeded"
    case rateExceeded = "ratelimit_exceeded"
    case rateRestored = "ratelimit_restored"
    case connectionLimit = "concurrent_connection_limit"
}

/// The subjects of acknowledgements.
enum Acknowledgement: Bytes, Error {
    case success
    case accessDenied = "access_denied"
    case failed = "fail_error"
}
