import SquallCore

/// Sorts a capture's segments into connections, and passes on the records of those that are the protocol's.
struct ConnectionTable {
    private typealias Ends = TrackedConnection.Ends

    /// How long a connection that is half open or half closed is kept without a packet.
    private static var patience: Interval { .seconds(300) }
    /// How long the checker may go without hearing that a side has settled. Most connections have a packet sooner.
    private static var lookDelay: Interval { .seconds(3) }

    var records: [Record] = []
    /// The frames that have given those records.
    var sightings: [ViolationIndex.SeenFrame] = []
    var doubts: [ViolationIndex.Doubt] = []
    var unjudged: UnjudgedConnections = UnjudgedConnections()
    var joins: JoinLog = JoinLog()
    private(set) var hostMap: HostMap
    private(set) var connections: Int = 0
    /// Connections of other applications, and second sights of one through address translation.
    private(set) var skipped: (foreign: Int, copies: Int) = (0, 0)
    /// Whether every judged connection was captured at its client, so that what other clients sent is unknown.
    private(set) var isAtClient: Bool = true
    /// The time of the latest records. Frames that were held back are passed on late, each at an instant of its own.
    private(set) var now: Instant = .start
    private let requirements: CaptureRequirements
    private let keys: KeyLog
    /// By the keys of their ends.
    private var tracked: NumberMap<TrackedConnection> = NumberMap()
    /// Connections whose further packets are of no interest. The older half is forgotten when the newer is full.
    private var ignored: (newer: Set<Ends>, older: Set<Ends>) = ([], [])
    private var looks: TimerHeap<TrackedConnection> = TimerHeap()
    private var copies: TranslatedCopies = TranslatedCopies()
    private var news: [ReassembledConnection.News] = []
    private var lastSweep: Instant = .start

    init(_ hostMap: HostMap, _ requirements: CaptureRequirements, keys: KeyLog) {
        self.hostMap = hostMap
        self.requirements = requirements
        self.keys = keys
    }

    mutating func add(_ segment: CapturedSegment, frame: Int, at time: Instant) {
        if looks.nextDue < time { look(upTo: time) }
        now = max(time, now.next)
        if now - lastSweep > Self.patience { sweep() }
        let forward = Ends(client: segment.source, server: segment.destination)
        guard let connection = connection(of: segment, frame: frame) else {
            guard segment.hasData, !isIgnored(forward), !isIgnored(forward.reversed) else { return }
            // Nothing tells which end is the server.
            let needsKeys = keys.isEmpty && segment.payload.isTLS
            unjudged.add(needsKeys ? .tls : .midConnection, at: [segment.source, segment.destination], frame: frame)
            return ignore(forward)
        }
        if connection.flow != nil { joins.removeJoins(after: connection.lastSeen.frame) }
        if connection.nextSettlement < now { settle(connection) }
        connection.lastSeen = (frame, now)
        news.removeAll(keepingCapacity: true)
        let goesOn = connection.streams.add(segment, fromClient: connection.ends == forward, at: now, to: &news)
        for item in news {
            switch item {
            case .change(let change, let fromClient):
                let change = TrackedConnection.Change(change: change, fromClient: fromClient, frame: frame, time: time)
                if connection.flow != nil {
                    pass(change, on: connection)
                } else if !recognize(connection, by: change) {
                    return close(connection, silently: false)
                }
            case .stalled(let isClient):
                if let doubt = connection.doubt(aboutClient: isClient) { doubts.append(doubt) }
            case .unjudged(let spot):
                unjudged.add(spot, at: [connection.server], frame: frame)
                if spot == .gap { doubts += connection.doubts }
                connection.recognizer = nil
                return close(connection, silently: true)
            }
        }
        if goesOn { scheduleLook(at: connection) } else { close(connection, silently: false) }
    }

    /// The capture has ended, and with it any chance that a hole is filled.
    mutating func finish(at end: Instant) {
        look(upTo: end)
        for connection in connections(where: \.streams.tcp.hasHole) {
            unjudged.add(.gap, at: [connection.server], frame: connection.lastSeen.frame)
        }
        skipped.foreign += connections { $0.recognizer != nil }.count
        now = max(end, now)
        for connection in connections(where: { $0.flow != nil }) {
            settle(connection)
            doubts += doubtsAfterJoin(about: connection)
            if let flow = connection.flow { emit(.captureEnded, on: flow) }
        }
    }

    /// A capture that has lost packets may have lost a connection's last ones, which nothing would show.
    var lastDoubts: [ViolationIndex.Doubt] { tracked.entries.flatMap(\.value.doubts) }

    /// Nil if the segment is of none that is followed, and opens none.
    private mutating func connection(of segment: CapturedSegment, frame: Int) -> TrackedConnection? {
        let forward = Ends(client: segment.source, server: segment.destination)
        if let known = tracked[forward.key] {
            let isOfOtherCapture = segment.isOpening && joins.endOfCapture(holding: known.lastSeen.frame) != nil
            guard isOfOtherCapture || known.streams.tcp.isReplaced(by: segment) else { return known }
            close(known, silently: true)
        }
        guard let tcp = ReassembledConnection(opening: segment) else { return nil }
        // A script may send any bytes, and the scenario's server takes them as they are.
        let unwrapper = hostMap.isOfScenario && keys.isEmpty ? nil : Unwrapper(keys: keys)
        let connection = TrackedConnection(forward, UnwrappedConnection(tcp, through: unwrapper), firstFrame: frame)
        tracked.set(connection, for: forward.key)
        return connection
    }

    /// Returns false once the connection is known to be none to judge.
    private mutating func recognize(_ connection: TrackedConnection, by change: TrackedConnection.Change) -> Bool {
        let ends = connection.ends
        if connection.recognizer == nil {
            guard case .data(let bytes) = change.change, !bytes.isEmpty else { return true }
            let identity = TranslatedCopies.Identity(
                initialSequences: connection.streams.tcp.initialSequences, firstBytes: Fingerprint(bytes.span))
            guard
                !copies.isCopy(
                    identity, from: ends.client, to: ends.server, opened: connection.firstFrame, frame: change.frame)
            else {
                skipped.copies += 1
                return false
            }
            connection.recognizer = requirements.makeRecognizer()
        }
        connection.held.append(change)
        let recognition =
            hostMap.isOfScenario
            ? change.fromClient ? .own : .foreign
            : connection.recognizer?.add(
                change.change, fromClient: change.fromClient, isKnownServer: hostMap.servers.contains(connection.server)
            )
        if recognition == .skipped { connection.held = [] }
        if recognition == .unreadable {
            unjudged.add(.unreadable, at: [connection.server], frame: change.frame)
            connection.recognizer = nil
            return false
        }
        return recognition == .own ? admit(connection, at: change.frame) : recognition != .foreign
    }

    /// Returns false if there is no node for one of its ends.
    private mutating func admit(_ connection: TrackedConnection, at frame: Int) -> Bool {
        guard let flow = hostMap.flow(from: connection.ends.client, to: connection.server) else {
            guard !hostMap.isOfScenario else { return false }
            unjudged.add(.tooManyHosts, at: [connection.server], frame: frame)
            connection.recognizer = nil
            return false
        }
        connections += 1
        isAtClient = isAtClient && connection.streams.tcp.isServerDistant
        if connection.server != connection.ends.server { unjudged.proxies.insert(connection.ends.server) }
        connection.flow = flow
        connection.recognizer = nil
        emit(.opened, on: flow)
        emit(.accepted, on: flow.reversed)
        emit(.settled, on: flow.reversed)
        for change in connection.held {
            now = now.next
            pass(change, on: connection)
        }
        connection.held = []
        return true
    }

    private mutating func pass(_ change: TrackedConnection.Change, on connection: TrackedConnection) {
        guard let own = connection.flow else { return }
        let flow = change.fromClient ? own : own.reversed
        emit(change.change, on: flow)
        guard case .data(let bytes) = change.change, !bytes.isEmpty else { return }
        if change.fromClient { connection.heard.client = now } else { connection.heard.server = now }
        let ends = change.fromClient ? connection.ends : connection.ends.reversed
        sightings.append(
            ViolationIndex.SeenFrame(
                time: now, captured: change.time, frame: change.frame, flow: flow, source: ends.client,
                destination: ends.server))
    }

    private mutating func scheduleLook(at connection: TrackedConnection) {
        guard connection.flow != nil else { return }
        connection.nextSettlement = connection.streams.nextSettlement()
        guard connection.nextSettlement != .never, case let due = connection.nextSettlement + Self.lookDelay,
            due < connection.nextLook
        else { return }
        connection.nextLook = due
        looks.add(connection, at: due)
    }

    private mutating func look(upTo time: Instant) {
        while looks.nextDue < time {
            let (place, connection) = looks.removeFirst()
            guard connection.nextLook == place.time else { continue }
            now = max(place.time, now)
            settle(connection)
            connection.nextLook = .never
            scheduleLook(at: connection)
        }
    }

    /// Tells the checker of the sides that have been silent for long enough.
    private mutating func settle(_ connection: TrackedConnection) {
        guard let flow = connection.flow else { return }
        if connection.streams.settle(client: true, by: now) { emit(.settled, on: flow) }
        if connection.streams.settle(client: false, by: now) { emit(.settled, on: flow.reversed) }
    }

    private mutating func sweep() {
        lastSweep = now
        for connection in connections(where: { !$0.streams.tcp.isEstablished && now - $0.lastSeen.time > Self.patience }
        ) {
            close(connection, silently: true)
        }
    }

    private func connections(where isWanted: (TrackedConnection) -> Bool) -> [TrackedConnection] {
        tracked.entries.map(\.value).filter(isWanted).sorted { $0.lastSeen.frame < $1.lastSeen.frame }
    }

    /// `silently` if no packet has told the checker that it is over.
    private mutating func close(_ connection: TrackedConnection, silently: Bool) {
        tracked.remove(connection.ends.key)
        connection.nextLook = .never
        ignore(connection.ends)
        if connection.recognizer != nil { skipped.foreign += 1 }
        guard let flow = connection.flow else { return }
        doubts += doubtsAfterJoin(about: connection)
        if silently { emit(.forgotten, on: flow) }
        hostMap.release(connection.ends.client)
    }

    private func doubtsAfterJoin(about connection: TrackedConnection) -> [ViolationIndex.Doubt] {
        guard let end = joins.endOfCapture(holding: connection.lastSeen.frame) else { return [] }
        return connection.doubts.map { ViolationIndex.Doubt(node: $0.node, client: $0.client, since: end) }
    }

    private func isIgnored(_ ends: Ends) -> Bool { ignored.newer.contains(ends) || ignored.older.contains(ends) }

    private mutating func ignore(_ ends: Ends) {
        if ignored.newer.count >= 32_768 { ignored = ([], ignored.newer) }
        ignored.newer.insert(ends)
    }

    private mutating func emit(_ change: StreamChange, on flow: Flow) {
        records.append(Record(now, flow.source.node, .stream(flow, change)))
    }
}
