import SquallCapture
import SquallCore
import SquallWire

/// Sorts a capture's segments into connections, and passes on the records of those that are the protocol's.
struct Switchboard {
    private struct Pair: Hashable {
        let client: SocketAddress
        let server: SocketAddress
    }

    /// A class, to be changed where it lies.
    private final class Line {
        let pair: Pair
        var tcp: ReassembledConnection
        /// Nil until a request has shown whose it is.
        var flow: Flow?
        var head: Bytes = Bytes()
        /// Whether it has had a request that is none of the protocol's. A later one still may be.
        var isBystander: Bool = false
        var lastSeen: (frame: Int, time: Instant) = (0, .start)
        /// When each side's stream last grew.
        var heard: (client: Instant, server: Instant) = (.start, .start)

        var doubts: [Docket.Doubt] {
            guard let flow else { return [] }
            return [(flow.source.node, heard.client), (flow.destination.node, heard.server)].map {
                Docket.Doubt(node: $0, client: pair.client, since: $1)
            }
        }

        init(_ pair: Pair, _ tcp: ReassembledConnection) { (self.pair, self.tcp) = (pair, tcp) }
    }

    private static var headLimit: Int { 16 << 10 }
    /// How long a connection that is half open or half closed is kept without a packet.
    private static var patience: Interval { .seconds(300) }

    var records: [Record] = []
    var doubts: [Docket.Doubt] = []
    private(set) var cast: Cast
    private(set) var connections: Int = 0
    var blind: BlindLog = BlindLog()
    private let evidence: Evidence
    private var lines: [Pair: Line] = [:]
    /// Connections whose further packets are of no interest. The older half is forgotten when the newer is full.
    private var ignored: (newer: Set<Pair>, older: Set<Pair>) = ([], [])
    private var news: [ReassembledConnection.News] = []
    private var lastSweep: Instant = .start

    init(_ cast: Cast, _ evidence: Evidence) { (self.cast, self.evidence) = (cast, evidence) }

    mutating func add(_ segment: CapturedSegment, frame: Int, at time: Instant) {
        if time - lastSweep > Self.patience { sweep(at: time) }
        let (forward, backward) = (
            Pair(client: segment.source, server: segment.destination),
            Pair(client: segment.destination, server: segment.source)
        )
        var line = lines[forward] ?? lines[backward]
        if let old = line, old.tcp.isReplaced(by: segment) {
            close(old, silently: true, at: time)
            line = nil
        }
        if line == nil, let tcp = ReassembledConnection(opening: segment) {
            line = Line(forward, tcp)
            lines[forward] = line
        }
        guard let line else {
            guard segment.hasData,
                ![forward, backward].contains(where: { ignored.newer.contains($0) || ignored.older.contains($0) })
            else { return }
            // Nothing tells which end is the server.
            blind.add(
                segment.payload.isTLS ? .tls : .midConnection, at: [segment.source, segment.destination], frame: frame)
            return ignore(forward)
        }
        line.lastSeen = (frame, time)
        news.removeAll(keepingCapacity: true)
        line.tcp.add(segment, fromClient: line.pair == forward, to: &news)
        for item in news {
            switch item {
            case .change(let change, let fromClient):
                if let flow = line.flow { emit(change, on: fromClient ? flow : flow.reversed, at: time) }
                guard case .data(let bytes) = change, !bytes.isEmpty else { continue }
                if fromClient { line.heard.client = time } else { line.heard.server = time }
                guard line.flow == nil else { continue }
                if !fromClient { line.head = Bytes() }
                guard fromClient && introduce(line, with: bytes, frame: frame, at: time) || line.isBystander else {
                    return close(line, silently: false, at: time)
                }
            case .blind(let spot):
                blind.add(spot, at: [line.pair.server], frame: frame)
                if spot == .gap { doubts += line.doubts }
                return close(line, silently: true, at: time)
            }
        }
        if line.tcp.isOver { close(line, silently: false, at: time) }
    }

    /// The capture has ended, and with it any chance that a hole is filled.
    mutating func finish() {
        for line in lines(where: \.tcp.hasHole) { blind.add(.gap, at: [line.pair.server], frame: line.lastSeen.frame) }
    }

    /// A capture that has lost packets may have lost a connection's last ones, which nothing would show.
    var lastDoubts: [Docket.Doubt] { lines.values.flatMap(\.doubts) }

    /// Takes the client's first bytes. Returns false once they are known to be none of the protocol's.
    private mutating func introduce(_ line: Line, with bytes: Bytes, frame: Int, at time: Instant) -> Bool {
        guard line.head.count <= Self.headLimit else { return false }
        line.head.append(bytes)
        line.head.skip(line.head.proxyHeaderLength)
        let isCast = cast.isOfScenario
        if !isCast, line.head.isTLS {
            blind.add(.tls, at: [line.pair.server], frame: frame)
            return false
        }
        guard isCast || line.head.split(at: "\r\n\r\n" as Bytes) != nil else { return true }
        // A connection that is kept alive may start with any request.
        let isPlain = HTTPRequest(head: line.head).map { !WebSocketHandshake.isRequested(by: $0) } ?? false
        guard isCast || evidence.recognises(line.head) || isPlain && cast.servers.contains(line.pair.server) else {
            line.isBystander = isPlain
            return false
        }
        line.isBystander = false
        guard let flow = cast.flow(from: line.pair.client, to: line.pair.server) else {
            if !isCast { blind.add(.tooManyHosts, at: [line.pair.server], frame: frame) }
            return false
        }
        connections += 1
        for (change, way) in [
            (StreamChange.opened, flow), (.accepted, flow.reversed), (.settled, flow.reversed),
            (.data(line.head), flow),
        ] {
            emit(change, on: way, at: time)
        }
        (line.flow, line.head) = (flow, Bytes())
        return true
    }

    private mutating func sweep(at time: Instant) {
        lastSweep = time
        for line in lines(where: { !$0.tcp.isEstablished && time - $0.lastSeen.time > Self.patience }) {
            close(line, silently: true, at: time)
        }
    }

    private func lines(where isWanted: (Line) -> Bool) -> [Line] {
        lines.values.filter(isWanted).sorted { $0.lastSeen.frame < $1.lastSeen.frame }
    }

    /// `silently` if no packet has told the referee that it is over.
    private mutating func close(_ line: Line, silently: Bool, at time: Instant) {
        lines[line.pair] = nil
        ignore(line.pair)
        guard let flow = line.flow else { return }
        if silently { emit(.forgotten, on: flow, at: time) }
        cast.release(line.pair.client)
    }

    private mutating func ignore(_ pair: Pair) {
        if ignored.newer.count >= 32_768 { ignored = ([], ignored.newer) }
        ignored.newer.insert(pair)
    }

    private mutating func emit(_ change: StreamChange, on flow: Flow, at time: Instant) {
        records.append(Record(time, flow.source.node, .stream(flow, change)))
    }
}

extension Bytes {
    /// Whether it starts as a record of TLS does.
    fileprivate var isTLS: Bool { count >= 3 && (0x14...0x17).contains(self[0]) && self[1] == 3 && self[2] <= 4 }

    /// Of what a load balancer says first in the PROXY protocol, as text or in binary. 0 unless all of that is there.
    fileprivate var proxyHeaderLength: Int {
        if span.starts(with: "PROXY ") { return span.firstIndex(of: 0x0a, from: 0).map { $0 + 1 } ?? 0 }
        guard count >= 16, span.starts(with: "\r\n\r\n\0\r\nQUIT\n") else { return 0 }
        let length = 16 + Int(self[14]) << 8 + Int(self[15])
        return length <= count ? length : 0
    }
}
