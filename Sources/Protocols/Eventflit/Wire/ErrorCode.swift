/// The codes of errors and close frames. Their hundreds tell a client what to do next.
enum ErrorCode: Int {
    case unknownApp = 4001
    case unknownPath = 4005
    case malformedVersion = 4006
    case unsupportedProtocol = 4007
    case missingProtocol = 4008
    case overCapacity = 4100
    case pongMissing = 4201
    case rateLimited = 4301

    var message: String {
        switch self {
        case .unknownApp: "Unknown application key"
        case .unknownPath: "Path not found"
        case .malformedVersion: "Malformed protocol version"
        case .unsupportedProtocol: "Unsupported protocol version"
        case .missingProtocol: "No protocol version given"
        case .overCapacity: "Over capacity"
        case .pongMissing: "Pong reply not received"
        case .rateLimited: "Client event rate limit exceeded"
        }
    }
}
