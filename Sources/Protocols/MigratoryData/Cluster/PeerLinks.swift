import SquallCodecs
import SquallCore
import SquallWeb

/// One member's connections to the others, and all that it knows of who is alive.
///
/// Each pair has one WebSocket, which the lower rank dials. Cluster messages on it come in order, and any that are lost go with
/// the whole link, so its users need only start afresh with a peer that they have met again.
struct PeerLinks {
    enum News {
        case met(rank: Int)
        case lost(rank: Int)
        /// A member has more or fewer others in reach.
        case shifted
        case clusterMessage(ClusterMessage, from: Int)
    }

    /// A class, so that a look at one copies nothing.
    private final class Link {
        var socket: WebSocket
        var lastHeard: Instant
        /// What the peer said in its last beat. Nil until the first, when the link comes to life.
        var reach: Int?
        var peerTime: Int = 0
        /// All that the peer had sent by this time has come. Far in the past, it means that the link is backed up.
        var readUpTo: Instant
        var isBackedUp: Bool = false

        init(_ socket: WebSocket, at now: Instant) { (self.socket, lastHeard, readUpTo) = (socket, now, now) }
    }

    let rank: Int
    var news: Fifo<News> = Fifo()
    /// The ranks of the peers that are alive, and of the seeds among them.
    private(set) var peers: [Int] = []
    private(set) var seeds: [Int] = []
    /// Changes whenever those do, or any member's reach.
    private(set) var version: Int = 0
    private var ownReach: Int = 1
    private let configuration: ClusterConfiguration
    /// By rank.
    private var links: [Link?]
    /// By the keys of the links' streams.
    private var ranks: NumberMap<Int> = NumberMap()
    /// What members dial each other with.
    private let target: Bytes
    private var door: HTTPServer = HTTPServer(bodyLimit: .kibibytes(4))
    private var strangers: Set<Int> = []

    init(_ configuration: ClusterConfiguration, _ context: inout Context) {
        self.configuration = configuration
        rank = configuration.rank(of: context.node) ?? 0
        links = configuration.members.map { _ in nil }
        target = configuration.target
        if rank > 0 { context.listen(on: ClusterMessage.port) }
        tick(&context)
    }

    /// How many members this one or a live peer has in reach, itself included. Those behind a backed-up link are not.
    func reach(of member: Int) -> Int {
        member == rank ? ownReach : isBackedUp(member) ? 0 : links[member]?.reach ?? 0
    }

    /// As of the last heartbeat.
    func isBackedUp(_ peer: Int) -> Bool { links[peer]?.isBackedUp == true }

    /// Whether what it is reading from the peer is recent.
    func keepsUp(with peer: Int, at now: Instant) -> Bool {
        links[peer].map { now - $0.readUpTo < configuration.timeout } ?? false
    }

    func send(_ clusterMessage: ClusterMessage, to peers: some Sequence<Int>, _ context: inout Context) {
        let body = clusterMessage.body
        for peer in peers {
            guard let link = links[peer] else { continue }
            context.willSend(clusterMessage.summary, on: link.socket.stream)
            link.socket.send(.binary, body, &context)
        }
    }

    /// Once in each heartbeat.
    mutating func tick(_ context: inout Context) {
        for peer in links.indices where peer != rank {
            if let link = links[peer], context.now - link.lastHeard >= configuration.timeout { drop(peer, &context) }
            if let link = links[peer], link.reach != nil, link.isBackedUp == keepsUp(with: peer, at: context.now) {
                link.isBackedUp.toggle()
                recount()
                news.append(.shifted)
            }
            guard links[peer] == nil, peer > rank else { continue }
            let endpoint = Endpoint(configuration.members[peer], port: ClusterMessage.port)
            add(WebSocket(dialling: endpoint, host: nil, target: target, &context), to: peer, at: context.now)
        }
        beat(to: peers, &context)
    }

    mutating func dropAll(_ context: inout Context) { for peer in links.indices { drop(peer, &context) } }

    /// Returns false for an input that is not its own.
    mutating func handle(_ input: Input, _ context: inout Context) -> Bool {
        guard let stream = input.stream else { return false }
        if let peer = ranks[stream.key], let link = links[peer] {
            if case .received(_, let bytes) = input {
                link.socket.append(bytes)
                link.lastHeard = context.now
                read(from: peer, &context)
            }
            if case .closed = input { drop(peer, &context) }
            return true
        }
        if case .accepted = input {
            guard context.port(of: stream) == ClusterMessage.port else { return false }
        } else if !door.holds(stream) {
            return false
        }
        door.handle(input, &context)
        while let request = door.nextRequest(on: stream, &context) { admit(request, on: stream, &context) }
        return true
    }

    private mutating func admit(_ request: HTTPRequest, on stream: StreamID, _ context: inout Context) {
        guard let peer = configuration.rank(of: context.caller(on: stream)), peer < rank else {
            return door.respond(to: request, with: HTTPResponse(403, text: "Only for members"), on: stream, &context)
        }
        guard request.target == target else {
            if strangers.insert(peer).inserted {
                context.emitError(
                    code: "cluster_mismatch",
                    "member \(peer) has another \(configuration.difference(from: request.query)); give both the same")
            }
            return door.respond(to: request, with: HTTPResponse(409, text: "The options differ"), on: stream, &context)
        }
        guard let socket = door.upgrade(request, on: stream, limit: .mebibytes(16), &context) else { return }
        drop(peer, &context)
        add(socket, to: peer, at: context.now)
        beat(to: [peer], &context)
        read(from: peer, &context)
    }

    private mutating func read(from peer: Int, _ context: inout Context) {
        guard let link = links[peer] else { return }
        while let arrival = link.socket.next(&context) {
            var clusterMessage = ClusterMessage()
            guard case .binary(let body) = arrival, (try? clusterMessage.fill(from: body)) != nil,
                clusterMessage.group < configuration.groups
            else { return drop(peer, &context) }
            context.didReceive(clusterMessage.summary)
            let known = link.reach
            guard clusterMessage.kind == .beat else {
                if known != nil { news.append(.clusterMessage(clusterMessage, from: peer)) }
                continue
            }
            link.reach = clusterMessage.count
            link.peerTime = clusterMessage.time
            link.readUpTo = max(link.readUpTo, Instant(Interval(seconds: Double(clusterMessage.echo) / 1000)))
            guard known != link.reach else { continue }
            news.append(known == nil ? .met(rank: peer) : .shifted)
            version += 1
            guard known == nil else { continue }
            recount()
            beat(to: peers, &context)
        }
    }

    mutating func drop(_ peer: Int, _ context: inout Context) {
        guard let link = links[peer].take() else { return }
        ranks.remove(link.socket.stream.key)
        context.abort(link.socket.stream)
        guard link.reach != nil else { return }
        recount()
        news.append(.lost(rank: peer))
        beat(to: peers, &context)
    }

    private mutating func add(_ socket: WebSocket, to peer: Int, at now: Instant) {
        links[peer] = Link(socket, at: now)
        ranks.set(peer, for: socket.stream.key)
    }

    /// A link has come to life or gone, or is newly backed up or clear.
    private mutating func recount() {
        peers = links.indices.filter { links[$0]?.reach != nil }
        seeds = peers.filter { $0 < configuration.seeds }
        ownReach = 1 + peers.count { !isBackedUp($0) }
        version += 1
    }

    private func beat(to peers: [Int], _ context: inout Context) {
        var beat = ClusterMessage(kind: .beat, count: ownReach, time: context.now.sinceStart.wholeMilliseconds)
        for peer in peers {
            beat.echo = links[peer]?.peerTime ?? 0
            send(beat, to: CollectionOfOne(peer), &context)
        }
    }
}
