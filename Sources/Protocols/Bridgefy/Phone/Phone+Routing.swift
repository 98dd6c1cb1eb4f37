import SquallCore

/// What two linked phones have asked of each other, where either has a ``RoutingPolicy``.
struct Exchange {
    /// What the policy decided for a message, and how many copies the phone had of that then.
    struct Offer {
        let forwarding: Forwarding
        let copies: UInt16
    }

    /// By serial number: what the peer has been offered.
    var offers: NumberMap<Offer> = NumberMap()
    /// What the peer has asked for, and has yet to be sent.
    var owed: Fifo<Identifier> = Fifo()
    /// By the keys of their ids: what the phone has asked this peer for, and has yet to get.
    var requested: NumberMap<Identifier> = NumberMap()
    /// By the same: what the peer offered while the phone awaited it, each with its place among those offers.
    var spares: NumberMap<Int> = NumberMap()
    var nextPlace: Int = 0
}

/// The peers that have said who they are, as a policy sees them.
struct Roster {
    private(set) var users: [MeshUser] = []
    /// By the keys of their ids. Of two links to one user, it has the later.
    private var peers: NumberMap<Int> = NumberMap()
    private var last: Int = -1
    private(set) var hasRepeats: Bool = false

    init(_ peers: [Peer]) {
        for index in peers.indices { if let user = peers[index].user { _ = append(user, as: index) } }
    }

    func peer(of user: MeshUser) -> Int? { peers[user.id.key] }

    /// Returns false if that peer does not come last.
    mutating func append(_ user: Identifier, as peer: Int) -> Bool {
        guard peer > last else { return false }
        last = peer
        hasRepeats = hasRepeats || peers[user.key] != nil
        users.append(MeshUser(user))
        peers.set(peer, for: user.key)
        return true
    }
}

/// Routing by a policy. A phone offers the ids of the messages that its policy would forward, and the peer requests those
/// that it lacks. It asks one peer at a time for a message, so no copy is wasted.
extension Phone {
    // MARK: Sending

    /// Returns nil if the phone floods.
    @discardableResult mutating func consultPolicy<Answer>(
        _ context: inout Context, _ ask: (inout any RoutingPolicy, inout RoutingContext) -> Answer
    ) -> Answer? {
        guard var policy = session.policy.take() ?? options.makePolicy?() else { return nil }
        if roster == nil { roster = Roster(peers) }
        var routing = RoutingContext(
            user: MeshUser(session.user), peers: roster?.users ?? [], now: context.now, random: context.random)
        let answer = ask(&policy, &routing)
        session.policy = policy
        context.random = routing.random
        for (user, news) in routing.outbox {
            if let peer = roster?.peer(of: user) { send(.routing(news), to: peer, &context) }
        }
        return answer
    }

    /// The policy may think otherwise of any message once it has heard something.
    mutating func hear(_ news: Bytes, from peer: Int, _ context: inout Context) {
        guard !options.floods, let user = peers[peer].user else { return }
        let concernsOnlySender = consultPolicy(&context) { policy, routing in
            policy.hear(news, from: MeshUser(user), &routing)
            return policy.newsConcernsOnlyItsSender
        }
        guard session.store.count > 0 else { return }
        // Its sender may have two links, and a stalled queue has left something that no peer was offered.
        let isOnlyPeer = concernsOnlySender == true && roster?.hasRepeats == false && !options.has(.stalledQueue)
        for peer in isOnlyPeer ? peer..<peer + 1 : peers.indices {
            offer(itemsAt: session.store.items.indices, to: peer, &context)
        }
    }

    /// Those that are addressed to the peer come first.
    mutating func offer(itemsAt indices: Range<Int>, to peer: Int, _ context: inout Context) {
        guard let user = peers[peer].user else { return }
        let candidates = indices.filter {
            !session.store.items[$0].isRemoved && peers[peer].exchange.offers[session.store.items[$0].serial] == nil
                && !session.store.isHeld(itemAt: $0, by: peers[peer].identity)
        }
        var (addressed, others): ([Identifier], [Identifier]) = ([], [])
        for (index, forwarding) in zip(candidates, route(candidates, to: user, &context)) where forwarding != .keep {
            let item = session.store.items[index]
            peers[peer].exchange.offers.set(
                Exchange.Offer(forwarding: forwarding, copies: item.copies), for: item.serial)
            if item.copy.receiver == user { addressed.append(item.copy.id) } else { others.append(item.copy.id) }
        }
        if !addressed.isEmpty || !others.isEmpty { send(.ids(.offer, addressed + others), to: peer, &context) }
    }

    /// Sends the peer what it has asked for until its window is full, and withdraws what it can no longer have.
    mutating func serveRequests(of peer: Int, _ context: inout Context) {
        let terms = CarryingTerms(limits, options, context)
        var withdrawn: [Identifier] = []
        while peers[peer].transfers.hasRoom, let id = peers[peer].exchange.owed.popFirst() {
            guard let index = session.seen[id]?.serial.flatMap({ session.store.index(of: $0) }),
                case let forwarding = confirmOffer(ofItemAt: index, to: peer, &context), forwarding != .keep,
                peers[peer].claim(itemAt: index, in: &session.store, terms, at: context.now)
            else {
                withdrawn.append(id)
                continue
            }
            context.transmit(session.store.takeCopy(at: index, by: forwarding), on: peers[peer].link)
            context.note(.measured(.transmissions))
        }
        if !withdrawn.isEmpty { send(.ids(.withdrawal, withdrawn), to: peer, &context) }
    }

    /// Another peer may have been handed copies since the offer.
    private mutating func confirmOffer(ofItemAt index: Int, to peer: Int, _ context: inout Context) -> Forwarding {
        let (serial, copies) = (session.store.items[index].serial, session.store.items[index].copies)
        guard let offer = peers[peer].exchange.offers[serial], let user = peers[peer].user else { return .keep }
        guard offer.copies != copies else { return offer.forwarding }
        let forwarding = route([index], to: user, &context)[0]
        if forwarding == .keep { peers[peer].exchange.offers.remove(serial) }
        return forwarding
    }

    private mutating func route(_ indices: [Int], to user: Identifier, _ context: inout Context) -> [Forwarding] {
        guard !indices.isEmpty else { return [] }
        let messages = indices.map { session.store.items[$0].carriedMessage }
        return consultPolicy(&context) { policy, routing in
            messages.map { message in
                guard message.receiver?.id != user else { return .copy }
                guard message.copies > 0 else { return .keep }
                let forwarding = policy.route(message, to: MeshUser(user), &routing)
                if case .handOver(...0) = forwarding { return .keep }
                return forwarding
            }
        } ?? []
    }

    // MARK: Receiving

    mutating func read(_ ids: [Identifier], as list: MeshPacket.List, from peer: Int, _ context: inout Context) {
        switch list {
        case .offer: request(ids, from: peer, &context)
        case .request:
            for id in ids { peers[peer].exchange.owed.append(id) }
            serveRequests(of: peer, &context)
        case .withdrawal:
            for id in ids where peers[peer].exchange.requested.remove(id.key) != nil { requested.remove(id.key) }
            requestElsewhere(ids, &context)
        }
    }

    /// The peer that was asked for these has gone.
    mutating func giveUp(_ ids: [Identifier], _ context: inout Context) {
        for id in ids { requested.remove(id.key) }
        requestElsewhere(ids, &context)
    }

    /// A peer will not send what it was asked for, so others that have offered it are asked, in the order of their offers.
    private mutating func requestElsewhere(_ ids: [Identifier], _ context: inout Context) {
        for peer in peers.indices where !peers[peer].exchange.spares.isEmpty {
            let spares = ids.filter { requested[$0.key] == nil }.compactMap { id in
                peers[peer].exchange.spares.remove(id.key).map { (place: $0, id: id) }
            }
            request(spares.sorted { $0.place < $1.place }.map(\.id), from: peer, &context)
        }
    }

    mutating func closeRequest(for id: Identifier, to peer: Int) {
        guard peers[peer].exchange.requested.remove(id.key) != nil else { return }
        requested.remove(id.key)
        for other in peers.indices { peers[other].exchange.spares.remove(id.key) }
    }

    private mutating func request(_ offered: [Identifier], from peer: Int, _ context: inout Context) {
        var wanted: [Identifier] = []
        for id in offered where session.seen[id] == nil {
            if requested[id.key] != nil {
                let place = peers[peer].exchange.nextPlace
                peers[peer].exchange.spares.set(place, for: id.key)
                peers[peer].exchange.nextPlace += 1
            } else {
                requested.set(id, for: id.key)
                peers[peer].exchange.requested.set(id, for: id.key)
                wanted.append(id)
            }
        }
        if !wanted.isEmpty { send(.ids(.request, wanted), to: peer, &context) }
    }
}
