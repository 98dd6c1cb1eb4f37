import SquallCodecs
import SquallCore

/// The libraries' `dBError`: a source, which says who objects to what, and a code.
struct LibraryError: Error {
    enum ErrorSource: String {
        case library = "DBLIB"
        case network = "DBNET"
        case rpcCallee = "DBRPCCALLEE"
        case cfCallee = "DBCFCALLEE"
    }

    enum Operation: String {
        case connect = "CONNECT"
        case bind = "CONNECT_BIND"
        case rttping = "RTTPING"
        case subscribe = "CHANNEL_SUBSCRIBE"
        case unsubscribe = "CHANNEL_UNSUBSCRIBE"
        case channelConnect = "CHANNEL_CONNECT"
        case channelDisconnect = "CHANNEL_DISCONNECT"
        case publish = "CHANNEL_PUBLISH"
        case sendmsg = "CHANNEL_SENDMSG"
        case query = "CHANNEL_CALL"
        case rpcConnect = "RPC_CONNECT"
        case register = "RPC_REGISTER"
        case rpcCall = "RPC_CALL"
        case rpcRegfn = "RPC_REGFN"
        case cfCall = "CF_CALL"
        case cfRegfn = "CF_REGFN"
    }

    enum Code: String {
        case invalidURL = "INVALID_URL"
        case invalidKey = "INVALID_AUTH_PARAM"
        case noTokenFunction = "INVALID_ACCESSTOKEN_FUNCTION"
        case noClientFunctions = "INVALID_CLIENTFUNCTION"
        case retriesExceeded = "RECONNECT_ATTEMPT_EXCEEDED"
        case disconnectRequest = "DISCONNECT_REQUEST"
        case reconnectRequest = "RECONNECT_REQUEST"
        case disconnected = "NETWORK_DISCONNECTED"
        case invalidEventName = "INVALID_EVENTNAME"
        case invalidCallback = "INVALID_CALLBACK"
        case invalidChannelName = "INVALID_CHANNELNAME"
        case longChannelName = "INVALID_CHANNELNAME_LENGTH"
        case invalidServerName = "INVALID_SERVERNAME"
        case alreadySubscribed = "CHANNEL_ALREADY_SUBSCRIBED"
        case alreadyConnected = "CHANNEL_ALREADY_CONNECTED"
        case notSubscribed = "CHANNEL_NOT_SUBSCRIBED"
        case notConnected = "INVALID_CHANNEL"
        case wrongChannelType = "INVALID_CHANNEL_TYPE"
        case wrongBinding = "INVALID_CHANNEL_TYPE_BINDING"
        case alreadyUnsubscribing = "UNSUBSCRIBE_ALREADY_INITIATED"
        case alreadyDisconnecting = "DISCONNECT_ALREADY_INITIATED"
        case invalidSubject = "INVALID_SUBJECT"
        case channelTokenRefused = "ACCESS_TOKEN"
        case serverTokenRefused = "ACCESS_DENIED"
        case serverTokenEmpty = "ACCESS_TOKEN_FAIL"
        case timeout = "RESPONSE_TIMEOUT"
        case invalidFunctionName = "INVALID_FUNCTION_NAME"
        case responseClosed = "RESPONSE_OBJECT_CLOSED"
        case queueExceeded = "ERR_CALLEE_QUEUE_EXCEEDED"
        /// Squall's own, for a step whose nodes do not come to a session.
        case invalidTarget = "INVALID_TARGET"
    }

    let objector: ErrorSource
    let operation: Operation
    let code: String
    let message: Bytes

    var source: String { "\(objector.rawValue)_\(operation.rawValue)" }
    var json: JSON { ["source": JSON(source), "code": JSON(code), "message": .string(message)] }

    /// `name` is a channel, an RPC server or a session.
    func event(
        of kind: EventKind = .error, about name: Symbol = .none, function: Symbol = .none, _ context: inout Context
    ) -> Event {
        Event(kind, context.symbol(text: code), name, context.symbol(text: source), function, data: message)
    }
}

extension LibraryError {
    init(_ code: Code, in operation: Operation, by objector: ErrorSource = .library, _ message: String) {
        self.init(objector: objector, operation: operation, code: code.rawValue, message: Bytes(message))
    }

    static func disconnected(in operation: Operation, by objector: ErrorSource = .library) -> LibraryError {
        LibraryError(.disconnected, in: operation, by: objector, "there is no connection to a router")
    }

    /// What the other side gave as its reason, which the libraries put behind `ERR_`.
    init(reason: Bytes, in operation: Operation, by objector: ErrorSource = .network, _ message: Bytes) {
        self.init(objector: objector, operation: operation, code: "ERR_" + reason.text.uppercased(), message: message)
    }

    /// The error that a last response ends a call with, if any.
    init?(response: Envelope, to kind: CallKind, prefixingCodes: Bool) {
        guard !response.rsub.isEmpty else { return nil }
        if response.rsub.span.equalsIgnoringCase("exp") {
            let (code, message) = response.exception ?? (Bytes(), response.payload)
            self.init(
                objector: kind == .clientFunction ? .cfCallee : .rpcCallee, operation: kind.operation,
                code: "ERR_\(code)", message: message)
        } else if !prefixingCodes, let failure = CallFailure(code: response.rsub.text, of: kind), failure != .noToken {
            self.init(
                objector: .network, operation: kind.operation, code: response.rsub.text, message: Bytes(failure.message)
            )
        } else {
            self.init(reason: response.rsub, in: kind.operation, response.payload)
        }
    }
}

extension CallKind {
    var operation: LibraryError.Operation { self == .clientFunction ? .cfCall : self == .rpc ? .rpcCall : .query }
}
