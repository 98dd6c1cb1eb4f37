import SquallCore

/// PRoPHET, with the delivery predictabilities of RFC 6693: a message goes to a peer that is likelier to deliver it.
struct Prophet: RoutingPolicy {
    /// The first byte of what it tells a peer. The rest is pairs of a user's id and a float of 32 bits.
    private enum News: UInt8 {
        /// All of them, as the two meet.
        case table = 1
        /// Those that have risen since.
        case update
    }

    static let routing: Routing = Routing("prophet", options: [ProphetOptions.key.field]) {
        Prophet(options: ProphetOptions($0[ProphetOptions.key] ?? Settings()))
    }

    private static var entrySize: Int { Identifier.size + 4 }

    private let options: ProphetOptions
    private var tables: Predictabilities = Predictabilities()
    private var lastAged: Instant = .start

    private init(options: ProphetOptions) { self.options = options }

    /// While its own values only rise, no other peer becomes a better way.
    var newsConcernsOnlyItsSender: Bool { options.meetingsOnlyRaise }

    /// Both sides age alike, so the comparison needs no ageing.
    func route(_ message: CarriedMessage, to peer: MeshUser, _ context: inout RoutingContext) -> Forwarding {
        guard let receiver = message.receiver else { return .copy }
        guard let column = tables.column(of: receiver), let peer = tables.column(of: peer) else { return .keep }
        return tables.value(in: column, ofPeer: peer) > tables.own[column] ? .copy : .keep
    }

    mutating func meet(_ peer: MeshUser, _ context: inout RoutingContext) {
        let column = tables.makeColumn(of: peer)
        let absence = tables.meet(column, at: context.now, linked: context.peers).map { context.now - $0 }
        age(to: context.now)
        tables.setOwn(options.predictability(after: tables.own[column], unmetFor: absence), in: column)
        let listed = tables.listedColumns()
        context.tell(peer, encoded(.table, of: listed))
        announce([column], toAllBut: peer, &context)
    }

    mutating func hear(_ news: Bytes, from peer: MeshUser, _ context: inout RoutingContext) {
        guard let kind = news.first.flatMap(News.init), (news.count - 1).isMultiple(of: Self.entrySize) else { return }
        age(to: context.now)
        let source = tables.makeColumn(of: peer)
        // Only a meeting makes a peer a way to others.
        let toPeer = kind == .table ? tables.own[source] : 0
        var risen: [Int] = []
        for start in stride(from: 1, to: news.count, by: Self.entrySize) {
            let user = MeshUser(Identifier(news.span, at: start))
            let value = Double(Float(bitPattern: news.span.halfWord(endingAt: start + Self.entrySize)))
            let column = tables.makeColumn(of: user)
            tables.set(value, in: column, ofPeer: source)
            let new = options.predictability(after: tables.own[column], throughPeer: toPeer * value)
            guard user != context.user, new > tables.own[column] else { continue }
            tables.setOwn(new, in: column)
            risen.append(column)
        }
        guard !risen.isEmpty else { return }
        risen = tables.sorted(risen)
        announce(risen, toAllBut: peer, &context)
        // The peer goes by the table that it was told, which is still good where its own values are the higher.
        let overtaken = risen.filter { tables.own[$0] > tables.value(in: $0, ofPeer: source) }
        if !overtaken.isEmpty { context.tell(peer, encoded(.update, of: overtaken)) }
    }

    private mutating func age(to now: Instant) {
        guard now > lastAged else { return }
        tables.age(by: options.gamma.raised(to: (now - lastAged).seconds / options.timeUnit.seconds))
        lastAged = now
    }

    /// Peers that stay linked would otherwise go by what was true when they met.
    private func announce(_ columns: [Int], toAllBut source: MeshUser, _ context: inout RoutingContext) {
        guard context.peers.count > 1 else { return }
        let update = encoded(.update, of: columns)
        for peer in context.peers where peer != source { context.tell(peer, update) }
    }

    private func encoded(_ kind: News, of columns: [Int]) -> Bytes {
        Bytes(capacity: 1 + columns.count * Self.entrySize) { writer in
            writer.write(kind.rawValue)
            for column in columns {
                tables.user(in: column).id.write(to: &writer)
                writer.write(littleEndian: Float(tables.own[column]).bitPattern)
            }
        }
    }
}
