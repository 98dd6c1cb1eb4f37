/// What a machine tells the judge, in terms that all protocols share. The common metrics are folded from these
/// and from `message` events.
public enum Note: Sendable {
    /// The application asked for the channel's messages from now on.
    case subscribed(channel: Symbol)
    case unsubscribed(channel: Symbol)

    /// The SDK accepted a message. It is owed to every subscriber but its sender.
    case published(channel: Symbol, content: Fingerprint, due: Instant, ticket: Ticket?)
    /// The sender learnt the fate of the publish with this ticket.
    case settled(Ticket, accepted: Bool)

    case connectAttempted
    case connected
    /// The client's connection ended. Unless that was deliberate, it has lost service.
    case disconnected(deliberately: Bool)
    /// The client is connected and holds all its subscriptions.
    case inService
    /// A server gained (1) or lost (-1) a client.
    case sessionsChanged(by: Int)

    /// The users that a server holds present in a channel.
    case presence(channel: Symbol, Membership)
    /// The users that a subscriber believes present, or nil once it keeps no such list.
    case roster(channel: Symbol, server: NodeID, Membership?)

    case callStarted
    case callEnded(started: Instant, succeeded: Bool)
    /// A bounded queue refused something.
    case overflowed

    /// The application called its SDK, which may undo whatever the SDK was bound to do next.
    case commanded
    /// Whether a scripted peer has steps that it has not done.
    case script(hasSteps: Bool)
    /// Whom the step that a scripted peer is about to report on was waiting for.
    case partner(NodeID?)
    /// What follows is about this one of the real applications that share the node, counting from 1.
    case seat(Int)
}

/// Tells apart one node's publishes whose fate is still open.
public struct Ticket: Hashable, Sendable {
    package let number: UInt32

    public init(_ number: UInt32) { self.number = number }
}

/// A set of users in brief: equal sets give equal values, whatever the order of joining.
public struct Membership: Hashable, Sendable {
    package private(set) var count: Int = 0
    package private(set) var sum: UInt64 = 0

    public init() {}

    public mutating func add(_ user: Bytes) {
        count += 1
        sum &+= Fingerprint(user.span).value
    }

    public mutating func remove(_ user: Bytes) {
        count -= 1
        sum &-= Fingerprint(user.span).value
    }
}

extension Fingerprint {
    /// What a publish and its deliveries have in common.
    package init(message name: Symbol, data: Fingerprint, _ symbols: borrowing SymbolTable) {
        self = data
        add(symbols.fingerprint(of: name), 0)
    }
}

extension Context {
    /// Notes that the SDK accepted a message for publishing.
    public mutating func notePublish(channel: Bytes, name: Bytes, data: Bytes, ticket: Ticket? = nil) {
        let name = symbol(name)
        let content = Fingerprint(message: name, data: Fingerprint(data.span), symbols)
        note(.published(channel: symbol(channel), content: content, due: due, ticket: ticket))
    }
}
