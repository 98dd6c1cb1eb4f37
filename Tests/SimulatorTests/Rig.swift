import SquallCore
import SquallModel
import SquallSimulator

/// A machine that pours a known pattern down each of its streams, and reports all that happens to it.
struct Pump: Machine {
    static let count = Key<Int>("count", .count(atLeast: 0), default: 0, "")

    enum Command {
        case dial, close
        /// Write this many more bytes of the pattern.
        case write(Int)
    }

    enum Timer: UInt8, TimerName {
        case tick
    }

    /// No two nearby stretches are alike, so a hole or a swap would show.
    static let pattern = Bytes((0..<251 * 300).map { UInt8($0 % 251) })

    var durable = 0
    let acceptQueue: Int?
    let port: UInt16
    var stream: StreamID?
    var (written, wanted) = (0, 0)

    init(acceptQueue: Int?, port: UInt16) { (self.acceptQueue, self.port) = (acceptQueue, port) }

    mutating func handle(_ input: Input, _ context: inout Context) {
        switch input {
        case .started:
            durable += 1
            context.listen(on: port, acceptQueue: acceptQueue)
            context.setTimer(Timer.tick, after: .seconds(5))
            report("started \(durable)", &context)
        case .accepted(let accepted):
            (stream, written, wanted) = (accepted, 0, 0)
            report("accepted", &context)
        case .opened: report("opened", &context)
        case .received(let stream, let bytes):
            context.didReceive(MessageSummary(CloseReason.finished))
            context.emit(Event(EventKind("data"), context.symbol(Bytes(String(describing: stream))), data: bytes))
        case .closed(_, let reason): report(reason.rawValue, &context)
        case .writable: pour(&context)
        case .expired, .reachability: break
        }
    }

    mutating func perform(_ command: Command, _ context: inout Context) {
        switch command {
        case .dial:
            if let stream { context.close(stream) }
            (stream, written, wanted) = (context.connect(to: Endpoint(NodeID(0), port: port)), 0, 0)
        case .close: if let stream { context.close(stream) }
        case .write(let count):
            wanted += count
            pour(&context)
        }
    }

    mutating func timerFired(_ timer: Timer, _ context: inout Context) { report("tick", &context) }

    private mutating func pour(_ context: inout Context) {
        while let stream, written < wanted, context.freeSpace(on: stream).bytes > 0 {
            let count = min(wanted - written, 73_000)
            context.send(Self.pattern.slice(written % 251..<written % 251 + count), on: stream)
            written += count
        }
    }

    private func report(_ text: String, _ context: inout Context) {
        context.emit(Event(EventKind("report"), data: Bytes(text)))
    }
}

/// A server and some clients, all pumps, with everything that their run records.
final class Rig {
    let (server, client) = (NodeID(0), NodeID(1))
    var simulator: Simulator
    private(set) var reports: [(time: Double, node: NodeID, text: String)] = []
    private(set) var packets: [(time: Double, packet: Packet)] = []
    /// All that was put on the links.
    private(set) var bytes = 0
    private(set) var drops: [DropCause] = []
    /// For each segment's worth of data that reached a machine: when, and whose.
    private(set) var arrivals: [(time: Double, node: NodeID, count: Int)] = []
    /// Whether every stream so far has been a prefix of the pattern.
    private(set) var isIntact = true
    private var offsets: [Symbol: Int] = [:]

    init(
        link: Link = .ideal, clients: Int = 1, acceptQueue: Int? = nil, cpu: CPU? = nil, tls: Bool = false,
        seed: UInt64 = 1
    ) throws {
        let actions: [Action<Pump.Command>] = [
            Action("dial", "") { _ in .dial }, Action("close", "") { _ in .close },
            Action("write", "") { .write($0[Pump.count]) },
        ]
        let role = Role("pump", actions: actions) { _ in
            Pump(acceptQueue: acceptQueue, port: tls ? Endpoint.securePort : 80)
        }
        var directory = NodeDirectory()
        directory.add("server", count: nil)
        directory.add("client", count: clients)
        var taps = Taps()
        taps.packets = .all
        let description = ProtocolDescription("rig", roles: [role])
        let groups = [
            NodeGroup(description, role: role, cpu: cpu), NodeGroup(description, role: role, link: Deferred(link)),
        ]
        simulator = try Simulator(Topology(directory: directory, groups: groups), seed: seed, taps: taps)
    }

    func dial(from node: NodeID? = nil) { simulator.perform(action: 0, with: Settings(), on: node ?? client) }
    func close(_ node: NodeID) { simulator.perform(action: 1, with: Settings(), on: node) }
    func write(_ count: Int, from node: NodeID) {
        simulator.perform(action: 2, with: Settings(["count": .count(count)]), on: node)
    }

    func run(until seconds: Double) throws { try run(until: Instant(Interval(seconds: seconds))) }

    func run(until end: Instant) throws {
        var isDone = false
        while !isDone {
            isDone = try simulator.advance(before: end)
            while !simulator.records.isEmpty { take(simulator.records.removeFirst()) }
        }
    }

    /// A connection that has been open since 0.1 s or so, at 1 s.
    static func connected(_ link: Link = Link(latency: 50), tls: Bool = false) throws -> Rig {
        let rig = try Rig(link: link, tls: tls)
        rig.dial()
        try rig.run(until: 1)
        return rig
    }

    /// The client writes so many bytes, and what leaves at once is lost.
    func lose(_ count: Int) throws {
        simulator.takeOffline(client, noticed: false, step: 0)
        write(count, from: client)
        try run(until: simulator.now)
        simulator.bringOnline(client, noticed: false, step: 0)
    }

    var retransmissions: [Double] { packets.filter(\.packet.segment.isRetransmission).map(\.time) }

    /// How many segments with data the client has sent at each instant since `start`.
    func flights(since start: Double = 0) -> [Int] {
        let data = segments(from: client).filter { $0.time >= start && !$0.segment.payload.isEmpty }
        return Dictionary(grouping: data, by: \.time).sorted { $0.key < $1.key }.map(\.value.count)
    }

    func times(of text: String, on node: NodeID) -> [Double] {
        reports.filter { $0.text == text && $0.node == node }.map(\.time)
    }
    func received(by node: NodeID) -> Int { arrivals.reduce(0) { $0 + ($1.node == node ? $1.count : 0) } }

    func segments(from node: NodeID) -> [(time: Double, segment: Segment)] {
        packets.filter { $0.packet.flow.source.node == node }.map { ($0.time, $0.packet.segment) }
    }

    private func take(_ record: Record) {
        let time = record.time.sinceStart.seconds
        switch record.body {
        case .packet(let packet): packets.append((time, packet))
        case .traffic(let size, _): bytes += size.bytes
        case .dropped(let cause): drops.append(cause)
        case .event(let event) where event.labels.0 == .none: reports.append((time, record.node, event.data.text))
        case .event(let event):
            let start = offsets[event.labels.0, default: 0] % 251
            isIntact = isIntact && event.data == Pump.pattern.slice(start..<start + event.data.count)
            offsets[event.labels.0, default: 0] += event.data.count
            arrivals.append((time, record.node, event.data.count))
        default: break
        }
    }
}

extension Link {
    init(latency: Int = 0, _ change: (inout LinkChange) -> Void = { _ in }) {
        var keys = LinkChange()
        keys.both.latency = .milliseconds(latency)
        change(&keys)
        self = keys.applied(to: .ideal)
    }
}

/// Whether each time follows the one before by its wait, and is no later than Linux's timers allow.
func follow(_ times: [Double], by waits: [Double]) -> Bool {
    times.count == waits.count + 1
        && zip(zip(times, times.dropFirst()), waits).allSatisfy {
            ($1 - 1e-9...$1 * 1.13 + 0.008).contains($0.1 - $0.0)
        }
}
