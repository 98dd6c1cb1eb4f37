import SquallCore

/// Decides which of a phone's messages go to which of its peers.
///
/// The phone does the rest. It stores the messages, keeps to its limits, and asks each peer whether it has a message before
/// sending it. A peer always gets what is addressed to it, so the policy is not asked about that.
///
///     /// Only a message's sender hands it to others.
///     struct TwoHops: RoutingPolicy {
///         func route(_ message: CarriedMessage, to peer: MeshUser, _ context: inout RoutingContext) -> Forwarding {
///             message.sender == context.user ? .copy : .keep
///         }
///     }
///
/// Each phone has a policy of its own, which is part of its session: it survives a crash, but not `destroy_session`.
public protocol RoutingPolicy {
    /// How many copies each of the phone's own messages stands for at first, from 1 to 65,535. The default is 1.
    var initialCopies: Int { get }

    /// Whether what it hears from a peer can make it forward more only to that peer, so that it need not be asked
    /// again about the others. The default is false.
    var newsConcernsOnlyItsSender: Bool { get }

    /// Asked when a message or a peer is new. After ``Forwarding/keep`` it is asked again whenever the policy has
    /// heard something that may concern the peer, and after any other answer only if the message's copies change before it can be sent.
    mutating func route(_ message: CarriedMessage, to peer: MeshUser, _ context: inout RoutingContext) -> Forwarding

    /// A peer is linked. This comes before any message is routed to it.
    mutating func meet(_ peer: MeshUser, _ context: inout RoutingContext)

    /// The peer's policy has said something by ``RoutingContext/tell(_:_:)``. It may be a policy of another kind.
    mutating func hear(_ news: Bytes, from peer: MeshUser, _ context: inout RoutingContext)
}

extension RoutingPolicy {
    /// A message is one copy.
    public var initialCopies: Int { 1 }

    /// News may bear on any peer.
    public var newsConcernsOnlyItsSender: Bool { false }

    /// By default a meeting changes nothing.
    public mutating func meet(_ peer: MeshUser, _ context: inout RoutingContext) {}

    /// By default news is passed over.
    public mutating func hear(_ news: Bytes, from peer: MeshUser, _ context: inout RoutingContext) {}
}

/// What a ``RoutingPolicy`` wants done with one message and one peer.
public enum Forwarding: Equatable, Sendable {
    /// The peer does not get it.
    case keep
    /// The peer gets one copy, and the phone has as many as before.
    case copy
    /// The peer gets so many of the phone's copies, and at most all. With its last copy, the phone drops the message.
    case handOver(copies: Int)
}

/// What a ``RoutingPolicy`` knows of a message in its phone's store.
public struct CarriedMessage: Sendable {
    /// Whose application sent it.
    public let sender: MeshUser
    /// Nil for a broadcast.
    public let receiver: MeshUser?
    /// The links that it crossed to get here.
    public let hops: Int
    /// How many copies it stands for on this phone.
    public let copies: Int
    /// When this phone got it.
    public let arrival: Instant
    /// That of its content.
    public let size: ByteCount
}

/// What a ``RoutingPolicy`` knows of its phone, and its way to speak to its peers' policies.
public struct RoutingContext {
    /// The phone's own.
    public let user: MeshUser
    /// Those that the phone is linked with, in the order in which their links came up.
    public let peers: [MeshUser]
    /// The simulated time.
    public let now: Instant
    /// The phone's own stream, for a policy that draws lots.
    public var random: RandomStream

    private(set) var outbox: [(peer: MeshUser, news: Bytes)] = []

    /// Sends bytes to a peer's policy, over the radio and at its cost. They are lost if that user is not linked.
    public mutating func tell(_ peer: MeshUser, _ news: Bytes) { outbox.append((peer, news)) }
}
