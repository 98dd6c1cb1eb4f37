import SquallCodecs

/// The revisions of the protocol, as far as they differ in what a server owes.
enum ProtocolRevision: Comparable {
    /// Before 4, or none. Only presence channels were acknowledged, with a roster of another shape.
    case retired
    /// 4, which has no ping events.
    case acknowledging
    /// 5, which reports a fatal error with an event and has no close codes.
    case pinging
    /// 6, which promises no shape of the greeting beyond a socket id.
    case closingWithCodes
    /// 7 and later, whose greeting states the activity timeout.
    case current

    init(askedBy request: HTTPRequest) {
        self =
            switch request.queryValue("protocol")?.unsigned() ?? 0 {
            case ..<4: .retired
            case 4: .acknowledging
            case 5: .pinging
            case 6: .closingWithCodes
            default: .current
            }
    }
}
