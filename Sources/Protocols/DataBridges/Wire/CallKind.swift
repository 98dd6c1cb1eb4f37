/// The three kinds of call, which differ in their messages' types and in the router's codes.
enum CallKind {
    /// To whichever backend serves a name.
    case rpc
    /// From a backend to one client.
    case clientFunction
    /// To the router, about a channel.
    case query

    /// The kind that a message of this type belongs to. A query's response passes for an RPC's.
    init?(of type: MessageType) {
        switch type {
        case .rpcCall, .rpcResponse, .rpcTracker, .rpcTimeout, .rpcQueue: self = .rpc
        case .cfCall, .cfResponse, .cfTracker, .cfTimeout, .cfQueue: self = .clientFunction
        case .query: self = .query
        default: return nil
        }
    }

    var call: MessageType { self == .clientFunction ? .cfCall : self == .rpc ? .rpcCall : .query }
    var response: MessageType { self == .clientFunction ? .cfResponse : .rpcResponse }
    var tracker: MessageType { self == .clientFunction ? .cfTracker : .rpcTracker }
    var timeout: MessageType { self == .clientFunction ? .cfTimeout : .rpcTimeout }
    var queue: MessageType { self == .clientFunction ? .cfQueue : .rpcQueue }
}

/// Why the router ends a call, or cannot pass a response on.
enum CallFailure: CaseIterable {
    case calleeAbsent, calleeGone, calleeQueueFull, callerQueueFull, callerGone, notAllowed, noToken

    /// The vendor has several codes for most causes, and does not say how they differ. The router sends the first.
    func codes(for kind: CallKind) -> [String] {
        switch (self, kind == .clientFunction) {
        case (.calleeAbsent, false): ["CLE_NR_10865", "CLE_NR_30391"]
        case (.calleeAbsent, true): ["CLE_NR_10464", "CLE_NR_10558"]
        case (.calleeGone, false): ["RE_28710", "RE_22454", "RE_23101", "RE_29623", "RE_29753"]
        case (.calleeGone, true): ["RE_26886", "RE_27968", "RE_28402", "RE_30030", "RE_33635"]
        case (.calleeQueueFull, false): ["CLE_QX_41074", "CLE_QX_49467"]
        case (.calleeQueueFull, true): ["CLR_QX_38361"]
        case (.callerQueueFull, false): ["CLR_QX_39305", "CLR_QX_39824"]
        case (.callerQueueFull, true): ["CLR_QX_39179"]
        case (.callerGone, false): ["RE_18326", "RE_19219", "RE_22184"]
        case (.callerGone, true): ["RE_12616", "RE_13151"]
        case (.notAllowed, _): ["AD_48621"]
        case (.noToken, _): ["ACCESS_DENIED"]
        }
    }

    var message: String {
        switch self {
        case .calleeAbsent: "no such callee is connected"
        case .calleeGone: "the callee left, or reset its queue"
        case .calleeQueueFull: "the callee has too many open calls"
        case .callerQueueFull: "the caller has too many open calls"
        case .callerGone: "the caller has left or given up"
        case .notAllowed: "the key may not make this call"
        case .noToken: "no token has been shown for this name"
        }
    }

    init?(code: String, of kind: CallKind) {
        guard let failure = Self.allCases.first(where: { $0.codes(for: kind).contains(code) }) else { return nil }
        self = failure
    }
}
