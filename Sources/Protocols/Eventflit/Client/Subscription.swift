import SquallCore
import SquallWeb

/// A channel that the application wants. It outlives the socket.
struct Subscription: ChannelEntry {
    enum Progress {
        case idle, authorizing, requested, joined
        /// Requested, but an error came that may be its refusal: errors name no channel.
        case doubted
    }

    let symbol: Symbol
    /// The client's own user on a presence channel.
    var me: Symbol = .none
    let name: Bytes
    let kind: ChannelKind
    var progress: Progress = .idle
    /// Whether it has been joined on any socket, and whether its last request was refused.
    var wasJoined: Bool = false
    var isRefused: Bool = false
    /// A signature that the application provided, which is good for one request.
    var grant: Boxed<Grant> = Boxed()
    /// Kept while a presence channel is joined.
    var roster: Roster?
    /// Client events that wait for the server's acknowledgement.
    var outbox: [(event: Outgoing, data: Bytes, ticket: Ticket)] = []

    /// A channel that the client was never allowed is no part of its service.
    var isSettled: Bool { progress == .joined || isRefused && !wasJoined }
}
