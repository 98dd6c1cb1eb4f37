import SquallCore
import SquallModel

/// Matches each delivery to its publish, and keeps the ledger of who was owed what.
struct MessageLog: ~Copyable {
    private(set) var ledger: Ledger
    private var tracker: MessageTracker = MessageTracker()
    private var addresses: AddressBook = AddressBook()
    private var payloads: FingerprintMemo = FingerprintMemo()
    /// A real server may spell a message's JSON anew, and does not say which message it passes on.
    private let hasRealServers: Bool
    /// A user's protocol may deliver without a name what a built-in one published with one, or the other way round.
    private let mayLackNames: Bool

    init(_ topology: Topology) {
        ledger = Ledger(nodeCount: topology.directory.count)
        hasRealServers = !topology.targets.isEmpty
        mayLackNames = topology.groups.map(\.protocol.name).distinct.count > 1
    }

    /// Takes the notes on subscriptions and messages, and ignores others.
    mutating func add(_ note: Note, from app: App, at now: Instant, _ symbols: borrowing SymbolTable) {
        switch note {
        case .subscribed(let channel): ledger.subscribe(app, to: channel)
        case .unsubscribed(let channel): ledger.unsubscribe(app, from: channel)
        case .published(let channel, let name, let data, let due, let ticket, let audience):
            let data = fingerprint(of: data)
            let content = Fingerprint(message: name, data: data, symbols)
            ledger.publish(content, in: channel, by: app, due: due, ticket: ticket, to: audience)
            if mayLackNames { ledger.knowLatest(as: data) }
        case .addressable(let address): addresses.add(app, as: symbols.fingerprint(of: address))
        case .excludable(let address): addresses.add(app, as: address.value)
        case .addressed(let name):
            guard let receiver = addresses.holder(of: symbols.fingerprint(of: name))?.app else {
                return ledger.addressLatest(toSubscribersOf: name)
            }
            ledger.addressLatest(to: receiver)
        case .withheld(let address):
            if case (let app, isCurrent: true)? = addresses.holder(of: symbols.fingerprint(of: address)) {
                ledger.withholdLatest(from: app)
            }
        case .hop(let hop, let flow): tracker.add(hop, on: flow, by: app, ledger)
        case .publishedWithID(let id):
            if let (_, number) = ledger.publish(with: nil, of: app) { tracker.published(number, withID: id) }
        case .arrivedWithID(let id): tracker.arrived(withID: id, at: app.node)
        case .connected where hasRealServers: ledger.greet(app, at: now)
        default: break
        }
    }

    /// Returns when the publish was due.
    mutating func settle(_ ticket: Ticket, of sender: App, accepted: Bool, at now: Instant) -> Instant? {
        ledger.settle(ticket, of: sender, accepted: accepted, at: now)
    }

    mutating func crashed(_ node: NodeID) {
        ledger.unsubscribeFromAll(node)
        tracker.crashed(node)
    }

    mutating func opened(_ flow: Flow) { tracker.opened(flow) }

    /// `content` is the fingerprint of the message's name and its data as they stand.
    @inline(__always) mutating func deliver(
        _ message: borrowing Event, content: Fingerprint, to app: App, _ symbols: borrowing SymbolTable
    ) -> Ledger.Delivery {
        let content = hasRealServers || mayLackNames ? looseContent(of: message, symbols) : content
        return ledger.deliver(
            content, number: tracker.takeArrival(of: message.data, at: app.node), in: message.labels.0, to: app)
    }

    @inline(never) private mutating func looseContent(of message: borrowing Event, _ symbols: borrowing SymbolTable)
        -> Fingerprint
    {
        let data = fingerprint(of: message.data)
        // The data alone stands for a message of any name.
        if mayLackNames, message.labels.1 == .none { return data }
        let named = Fingerprint(message: message.labels.1, data: data, symbols)
        guard mayLackNames, !ledger.wasPublished(named, in: message.labels.0) else { return named }
        return Fingerprint(message: .none, data: data, symbols)
    }

    private mutating func fingerprint(of data: Bytes) -> Fingerprint {
        hasRealServers ? Fingerprint(meaningOf: data) : payloads.fingerprint(of: data)
    }
}
