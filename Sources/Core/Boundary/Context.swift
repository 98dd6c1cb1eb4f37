/// All that a machine can see of the world, and the list of what it wants done.
///
/// Nothing here calls into the simulator: requests queue up as effects and are carried out after the machine returns.
public struct Context: ~Copyable {
    /// The simulated time.
    public package(set) var now: Instant = .start
    /// When the command being performed was due, which is earlier than now for a busy or frozen node.
    @usableFromInline package var due: Instant = .start
    /// Whether the command is a standing one that the application repeats on its return.
    @usableFromInline package var isRepeating: Bool = false
    /// This node's own stream.
    public var random: RandomStream = RandomStream(seed: 0)

    /// The node that the machine runs on.
    public package(set) var node: NodeID = NodeID(0)
    package var skew: Interval = .zero
    /// When the run began: midnight UTC on 1 January 2026, unless real peers take part.
    package var epoch: Interval = .seconds(1_767_225_600)
    /// The real addresses of nodes that have one, since a simulated address means nothing to a real peer.
    package var realHosts: [NodeID: Bytes] = [:]
    /// For a real peer's host: the connection whose bytes are being interpreted.
    package var realStream: StreamID?
    @usableFromInline package var effects: EffectQueue = EffectQueue()
    @usableFromInline package var streams: StreamTable = StreamTable()
    package var symbols: SymbolTable = SymbolTable()
    /// Protocol messages handled in this turn, which the CPU model charges for.
    @usableFromInline package var messagesHandled: Int = 0
    /// Set once the watchdog has cut short a scenario's own code, which ends the run.
    package private(set) var hang: Hang?
    /// Whether someone listens for this node's `sent` and `received`.
    @usableFromInline package var describesMessages: Bool

    private let directory: NodeDirectory

    package init(directory: NodeDirectory, describesMessages: Bool) {
        self.directory = directory
        self.describesMessages = describesMessages
    }

    /// Such as `viewer.3`.
    public var nodeName: String { directory.name(of: node) }
    /// For an event that tells of another node.
    package func name(of other: NodeID) -> String { directory.name(of: other) }
    /// The node's number in its group.
    public var nodeIndex: Int { directory.locate(node).member }
    /// The node's wall clock, as the time since 1970.
    public var unixTime: Interval { epoch + now.sinceStart + skew }

    // MARK: Streams

    /// The endpoint as in a `Host` header.
    @usableFromInline package func host(of endpoint: Endpoint) -> Bytes {
        if !realHosts.isEmpty, let host = realHosts[endpoint.node] { return host }
        return Bytes(capacity: 21) { output in
            endpoint.node.writeAddress(to: &output)
            guard endpoint.port != Endpoint.webPort else { return }
            output.write(":")
            output.write(decimal: Int(endpoint.port))
        }
    }

    /// The node's IPv4 address, as it may be told to others. Real peers never hear of a simulated one.
    @usableFromInline package func address(of node: NodeID) -> String { realHosts.isEmpty ? node.address : "127.0.0.1" }

    /// The port that an accepted stream came in on.
    @usableFromInline package func port(of stream: StreamID) -> UInt16 { streams.caller(on: stream).port }

    /// The node that an accepted stream came from.
    public func caller(on stream: StreamID) -> NodeID { streams.caller(on: stream).node }

    /// Accepts connections. `acceptQueue` bounds those that are open but not yet handed to the machine.
    public mutating func listen(on port: UInt16, acceptQueue: Int? = nil) {
        effects.append(.listen(port: port, acceptQueue: acceptQueue))
    }

    /// Dials. Bytes sent before the stream opens wait for it.
    public mutating func connect(to endpoint: Endpoint) -> StreamID {
        let stream = streams.open()
        effects.append(.connect(stream, endpoint))
        return stream
    }

    /// Always queues the bytes. A sender that must stay bounded checks ``freeSpace(on:)`` first.
    public mutating func send(_ bytes: Bytes, on stream: StreamID) {
        if !bytes.isEmpty, streams.fill(stream, by: bytes.count) { effects.append(send: bytes, on: stream) }
    }

    /// Room left in TCP's send buffer. Below zero, it is what the process holds back on top of that buffer.
    @inlinable public func freeSpace(on stream: StreamID) -> ByteCount { ByteCount(streams.freeSpace(on: stream)) }

    /// Ends the stream after what was sent on it.
    public mutating func close(_ stream: StreamID) { end(stream, with: .close(stream)) }

    /// Ends the stream at once, with a reset.
    public mutating func abort(_ stream: StreamID) { end(stream, with: .abort(stream)) }

    /// For a proxy or a real peer's host: sends nothing more, but goes on receiving.
    package mutating func finishSending(on stream: StreamID) {
        if streams.isOpen(stream) { effects.append(.finishSending(stream)) }
    }

    /// For a real peer's host, where bytes narrow TCP's window until the peer has taken them.
    package mutating func didRead(_ count: Int, on stream: StreamID) {
        if streams.isOpen(stream) { effects.append(.didRead(stream, count)) }
    }

    private mutating func end(_ stream: StreamID, with effect: Effect) {
        guard streams.isOpen(stream) else { return }
        streams.close(stream)
        effects.append(effect)
    }

    // MARK: Timers

    /// Sets the timer, replacing any earlier deadline.
    public mutating func setTimer(_ timer: some TimerName, after delay: Interval) {
        effects.append(.setTimer(timer.rawValue, now + max(delay, .zero)))
    }

    /// A deadline of `never` cancels.
    public mutating func setTimer(_ timer: some TimerName, at deadline: Instant) {
        effects.append(.setTimer(timer.rawValue, deadline))
    }

    /// Does nothing to a timer that is not set.
    public mutating func cancelTimer(_ timer: some TimerName) { effects.append(.setTimer(timer.rawValue, .never)) }

    /// Sets the one timer that each stream has, which ends with the stream.
    public mutating func setTimer(on stream: StreamID, after delay: Interval) {
        if streams.isOpen(stream) { effects.append(.setStreamTimer(stream, now + max(delay, .zero))) }
    }

    // MARK: Telling the application and the judge

    @inlinable package mutating func emit(_ event: consuming Event) { effects.append(emit: event) }

    @usableFromInline package mutating func note(_ note: consuming Note) { effects.append(.note(note)) }

    /// Says that the client wants service from this server. The simulator then tells the metrics whenever it is cut off.
    package mutating func rely(on server: NodeID, through stream: StreamID?) {
        effects.append(.rely(on: server, stream))
    }

    /// The same, for the connection of a real client that is being interpreted.
    package mutating func relyOnRealStream() { effects.append(.rely(on: nil, realStream)) }

    /// Says that a closing handshake has begun.
    package mutating func hangUp(_ stream: StreamID) {
        if streams.isOpen(stream) { effects.append(.hangUp(stream)) }
    }

    /// `code` names what did not return. The run ends at this instant.
    package mutating func reportHang(of code: String) {
        hang = hang ?? Hang(code: code, node: nodeName, time: now)
        pause()
    }

    @usableFromInline package mutating func symbol(_ name: Bytes) -> Symbol { symbols.intern(name.span) }

    @usableFromInline package mutating func symbol(_ name: Span<UInt8>) -> Symbol { symbols.intern(name) }

    @usableFromInline package mutating func symbol(text name: String) -> Symbol {
        var name = name
        return name.withUTF8 { symbols.intern($0.span) }
    }

    /// Call before sending a protocol message. The summary is built only if someone listens.
    @inlinable @inline(__always)
    package mutating func willSend(_ summary: @autoclosure () -> MessageSummary, on stream: StreamID) {
        if describesMessages { announce(summary(), on: stream) }
    }

    @usableFromInline mutating func announce(_ summary: MessageSummary, on stream: StreamID) {
        if streams.isOpen(stream) { announce(summary) }
    }

    @usableFromInline mutating func announce(_ summary: MessageSummary) {
        let event = summary.event(.sent, &self)
        effects.append(.announce(event))
    }

    /// For a real peer's host, before it passes the peer's message on.
    package mutating func didSend(_ summary: @autoclosure () -> MessageSummary) {
        if describesMessages { emit(summary().event(.sent, &self)) }
    }

    /// Call before acting on a protocol message. The summary is built only if someone listens.
    @inlinable @inline(__always)
    package mutating func didReceive(_ summary: @autoclosure () -> MessageSummary) {
        messagesHandled &+= 1
        if describesMessages { report(summary()) }
    }

    @usableFromInline mutating func report(_ received: MessageSummary) { emit(received.event(.received, &self)) }
}
