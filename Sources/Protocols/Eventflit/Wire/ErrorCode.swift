import SquallCodecs
import SquallCore

/// The codes of errors and close frames. Their hundreds tell a client what to do next.
enum ErrorCode: Int {
    case tlsRequired = 4000
    case unknownApp = 4001
    case appDisabled = 4003
    case overQuota = 4004
    case unknownPath = 4005
    case malformedVersion = 4006
    case unsupportedProtocol = 4007
    case missingProtocol = 4008
    case unauthorized = 4009
    case overCapacity = 4100
    case reconnect = 4200
    case pongMissing = 4201
    case inactive = 4202
    case rateLimited = 4301
    case watchlistTooLong = 4302

    /// What a close code asks of a client.
    enum Advice {
        case giveUp, backOff, retryAtOnce

        init?(_ code: Int?) {
            switch code ?? 0 {
            case 4000...4099: self = .giveUp
            case 4100...4199: self = .backOff
            case 4200...4299: self = .retryAtOnce
            default: return nil
            }
        }
    }

    /// What is wrong with the path that a socket asks for, if anything.
    init?(pathOf request: HTTPRequest, key: Bytes) {
        guard let asked = request.path.removing(prefix: "/app/") else {
            self = .unknownPath
            return
        }
        guard asked.percentDecoded() != key else { return nil }
        self = .unknownApp
    }

    /// What is wrong with the version of the protocol that it asks for, if anything.
    init?(versionOf request: HTTPRequest, supported: ClosedRange<Int>) {
        switch request.queryValue("protocol").map({ $0.unsigned() }) {
        case nil: self = .missingProtocol
        case .some(nil): self = .malformedVersion
        case let version?? where !supported.contains(version): self = .unsupportedProtocol
        case .some: return nil
        }
    }

    var message: String {
        switch self {
        case .tlsRequired: "The application accepts only TLS connections"
        case .unknownApp: "Unknown application key"
        case .appDisabled: "The application is disabled"
        case .overQuota: "The application is over its connection quota"
        case .unknownPath: "Path not found"
        case .malformedVersion: "Malformed protocol version"
        case .unsupportedProtocol: "Unsupported protocol version"
        case .missingProtocol: "No protocol version given"
        case .unauthorized: "The connection is unauthorized"
        case .overCapacity: "Over capacity"
        case .reconnect: "Reconnect at once"
        case .pongMissing: "Pong reply not received"
        case .inactive: "Closed after inactivity"
        case .rateLimited: "Client event rate limit exceeded"
        case .watchlistTooLong: "The watchlist is cut to 100 users"
        }
    }
}
