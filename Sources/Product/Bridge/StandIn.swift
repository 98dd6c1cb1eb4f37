import SquallCore

/// The machine of a node whose place a real peer takes. It joins each real connection to a simulated one, so that
/// links, faults, captures and rules apply to the peer with no code of their own.
///
/// It reads from a real socket only what the simulated one has room for, and frees the simulated window only as the
/// real socket takes bytes. So a peer that is slow or never reads holds the other side up, as it would directly.
struct StandIn: Machine {
    /// A turn in which to look at the real sockets.
    typealias Command = Void

    /// What one line may read in one turn, so that a flood delays nobody else.
    private static var readLimit: Int { 64 << 10 }

    private let station: Station
    private var lines: [StreamID: Line] = [:]
    private var streams: [Int32: StreamID] = [:]
    private var vacantSeats: [Int] = []
    private var seats: Int = 0

    init(_ station: Station) { self.station = station }

    mutating func perform(_ command: Void, _ context: inout Context) {
        for (line, server) in station.arrivals { add(line, as: context.connect(to: server)) }
        station.arrivals = []
        for descriptor in station.takeStirred() {
            if let stream = streams[descriptor] { attend(to: stream, &context) }
        }
    }

    mutating func handle(_ input: Input, _ context: inout Context) {
        switch input {
        case .started:
            // A turn that was asked for before a crash is gone with it.
            _ = station.takeStirred()
            station.arrivals = []
            guard let destination = station.destination else { break }
            for port in Endpoint.serverPorts(and: destination.extraPort) { context.listen(on: port) }
        case .accepted(let stream):
            dial(for: stream, &context)
        case .opened(let stream), .writable(let stream):
            lines[stream]?.isOpen = true
            stir(stream)
        case .received(let stream, let bytes):
            lines[stream]?.socket?.outbox.append(bytes)
            stir(stream)
        case .closed(let stream, let reason):
            if let line = lines[stream] { try? write(line, from: stream, &context) }
            guard let line = remove(stream, inGoodOrder: reason == .finished, &context) else { break }
            // Its bytes never left, so its interpreter knows nothing of the attempt.
            if !line.isOpen, station.peer == .soleCaller, line.interpreter?.clientEvents.contains(.state) == true {
                context.note(.wantsService(isCutOff: nil))
                context.note(.attemptFailed)
            }
            if reason == .finished, let socket = line.socket.take() {
                station.exchange.drain.add(socket, at: context.now)
            }
        case .expired, .reachability:
            break
        }
    }

    // MARK: Lines

    private mutating func add(_ line: Line, as stream: StreamID) {
        guard let descriptor = line.socket?.descriptor else { return }
        (lines[stream], streams[descriptor]) = (line, stream)
        guard station.peer == .anyCaller else { return }
        if vacantSeats.isEmpty { seats += 1 }
        line.seat = vacantSeats.popLast() ?? seats
    }

    private mutating func remove(_ stream: StreamID, inGoodOrder: Bool, _ context: inout Context) -> Line? {
        guard let line = lines.removeValue(forKey: stream) else { return nil }
        if let descriptor = line.socket?.descriptor { streams[descriptor] = nil }
        interpret(line, on: stream, &context) { $0.ended(inGoodOrder: inGoodOrder, &$1) }
        if line.seat > 0 { vacantSeats.append(line.seat) }
        return line
    }

    private func stir(_ stream: StreamID) { if let socket = lines[stream]?.socket { station.stir(socket.descriptor) } }

    private func interpret(
        _ line: Line, on stream: StreamID, _ context: inout Context,
        _ read: (inout any Interpreter, inout Context) -> Void
    ) {
        guard line.interpreter != nil else { return }
        if line.seat > 0 { context.note(.seat(line.seat)) }
        context.realStream = stream
        read(&line.interpreter!, &context)
        context.realStream = nil
    }

    /// Tries the target's addresses from `candidate` on.
    private mutating func dial(for stream: StreamID, candidate: Int = 0, _ context: inout Context) {
        guard let destination = station.destination else { return }
        let isSecure = destination.isAlwaysSecure || context.port(of: stream) == Endpoint.securePort
        station.failure = station.failure ?? "it did not answer"
        do {
            let socket = try RealSocket(
                dialling: destination.candidates[candidate], host: destination.address.host,
                tls: isSecure ? destination.tls : nil)
            let line = Line(socket, at: station)
            (line.isOpen, line.nextCandidate) = (true, candidate + 1)
            if let earlier = lines[stream], let old = earlier.socket {
                (socket.outbox, line.interpreter, streams[old.descriptor]) = (old.outbox, earlier.interpreter, nil)
            }
            add(line, as: stream)
        } catch {
            fail(stream, error, nextCandidate: candidate + 1, &context)
        }
    }

    private mutating func fail(
        _ stream: StreamID, _ failure: RealSocket.Failure, nextCandidate: Int?, _ context: inout Context
    ) {
        if let destination = station.destination, let nextCandidate {
            if case .system = failure, nextCandidate < destination.candidates.count {
                return dial(for: stream, candidate: nextCandidate, &context)
            }
            station.failure = failure.reason
            context.emitError(code: "unreachable", "\(destination.address): \(failure.reason)")
        } else if case .tls = failure {
            context.emitError(code: "tls", failure.reason)
        }
        _ = remove(stream, inGoodOrder: false, &context)
        context.abort(stream)
    }

    // MARK: Bytes

    private mutating func attend(to stream: StreamID, _ context: inout Context) {
        guard let line = lines[stream], line.isOpen, let socket = line.socket else { return }
        defer { if socket.hasReceived { station.hasAnswered = true } }
        do {
            try read(line, from: socket, into: stream, &context)
            try write(line, from: stream, &context)
        } catch {
            fail(stream, error, nextCandidate: socket.hasWorked ? nil : line.nextCandidate, &context)
        }
    }

    /// Bytes count as received once the real socket has taken them.
    private func write(_ line: Line, from stream: StreamID, _ context: inout Context) throws(RealSocket.Failure) {
        guard let written = try line.socket?.flush(), !written.isEmpty else { return }
        context.didRead(written.count, on: stream)
        let hadSession = line.interpreter?.holdsSession == true
        interpret(line, on: stream, &context) { $0.peerReceived(written, &$1) }
        guard station.peer == .soleCaller, !hadSession, line.interpreter?.holdsSession == true else { return }
        for other in lines.values where other !== line && other.interpreter?.holdsSession == true {
            other.interpreter?.supersede()
        }
    }

    private func read(_ line: Line, from socket: RealSocket, into stream: StreamID, _ context: inout Context)
        throws(RealSocket.Failure)
    {
        var total = 0
        while !socket.isFinished, context.freeSpace(on: stream).bytes > 0 {
            guard total < Self.readLimit else { return station.stir(socket.descriptor) }
            let bytes = try socket.read(upTo: 16 << 10)
            guard !bytes.isEmpty else { break }
            total += bytes.count
            interpret(line, on: stream, &context) { $0.peerSent(bytes, &$1) }
            context.send(bytes, on: stream)
        }
        guard socket.isFinished, !line.hasPassedEnd else { return }
        if !socket.hasReceived { station.failure = "it closed the connection without a word" }
        line.hasPassedEnd = true
        interpret(line, on: stream, &context) { $0.peerFinished(&$1) }
        context.finishSending(on: stream)
    }
}
