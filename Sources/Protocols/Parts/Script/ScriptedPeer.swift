import SquallCore
import SquallWire

/// What a scripted peer must know of a protocol, so that scripts can leave out what never varies.
package protocol Phrasebook {
    /// Values that steps can use as `<NAME>`, from the first text that came on a connection.
    func values(in greeting: Bytes) -> [(name: Bytes, value: Bytes)]
    /// The answer to the protocol's own ping, or nil for any other message.
    func pong(for text: Bytes, from side: Conversation.Side) -> Bytes?
    /// `greeting` is the first text that came on the connection.
    func signed(_ text: Bytes, greeting: Bytes, isForged: Bool) -> Bytes
    /// The target of the request, signed at this time since 1970.
    func signedTarget(of request: HTTPRequest, at time: Interval, isForged: Bool) -> Bytes
}

/// A client or server that does just what its steps say, one after another, each waiting for those before it.
package enum ScriptedPeer {
    package static func role(
        options: [Field], rules: [Rule], phrasebook: @escaping @Sendable (Settings) -> any Phrasebook
    ) -> Role {
        Role(
            "peer", "Sends chosen frames or bytes and expects answers, as a client or as a server", stance: .scripted,
            options: options, actions: Script.actions(rules: rules.map(\.id)),
            events: [Script.answered, Script.unanswered, Script.done]
        ) { ScriptRunner(phrasebook: phrasebook($0)) }
    }
}

struct ScriptRunner: Machine {
    enum Timer: UInt8, TimerName {
        case deadline, done
    }

    /// How the step in hand stands.
    private enum Progress {
        case waiting
        case met(Bytes = Bytes())
        /// What it waits for can no longer come.
        case hopeless
    }

    /// Connections that wait for an `accept`, beyond which further ones are reset.
    private static var lobbyLimit: Int { 128 }
    private static var sendLimit: ByteCount { .mebibytes(256) }

    let phrasebook: any Phrasebook
    private var steps: Fifo<Script.Step> = Fifo()
    private var current: Script.Step?
    /// Steps that wait for something and are not over.
    private var expectations: Int = 0
    private var hasStopped: Bool = false
    private var lines: [StreamID: ScriptedLine] = [:]
    private var streams: [String: StreamID] = [:]
    private var lobby: [StreamID] = []
    private var kept: OrderedTable<Bytes, Bytes> = OrderedTable()

    init(phrasebook: any Phrasebook) { self.phrasebook = phrasebook }

    mutating func perform(_ step: Script.Step?, _ context: inout Context) {
        guard !hasStopped else { return }
        guard let step else { return refuse("there is no server to dial; add 'to'", &context) }
        steps.append(step)
        if step.wait != nil { count(1, &context) }
        proceed(&context)
    }

    mutating func handle(_ input: Input, _ context: inout Context) {
        switch input {
        case .started:
            return HTTPServer.listen(acceptQueue: nil, &context)
        case .accepted(let stream):
            guard lobby.count < Self.lobbyLimit else { return context.abort(stream) }
            lines[stream] = ScriptedLine(stream, as: .server, phrasebook)
            lobby.append(stream)
        default:
            guard let stream = input.stream else { return }
            let wasGreeted = lines[stream]?.greeting != nil
            lines[stream]?.handle(input, &context)
            if !wasGreeted, let greeting = lines[stream]?.greeting {
                for (name, value) in phrasebook.values(in: greeting) { kept.set(value, for: name) }
            }
            if lines[stream]?.isOver == true, let index = lobby.firstIndex(of: stream) {
                lines[lobby.remove(at: index)] = nil
            }
        }
        if current != nil { proceed(&context) }
    }

    mutating func timerFired(_ timer: Timer, _ context: inout Context) {
        guard timer == .deadline else { return context.emit(Event(Script.done.kind)) }
        conclude(.hopeless, &context)
        proceed(&context)
    }

    // MARK: Order

    private mutating func proceed(_ context: inout Context) {
        while let step = current ?? begin(&context) {
            let progress = progress(of: step, &context)
            if case .waiting = progress { return context.cancelTimer(Timer.done) }
            conclude(progress, &context)
        }
        // Through a timer, since further steps of this instant may be on their way.
        context.setTimer(Timer.done, after: .zero)
    }

    private mutating func conclude(_ progress: Progress, _ context: inout Context) {
        context.cancelTimer(Timer.deadline)
        guard let step = current.take(), let wait = step.wait else { return }
        count(-1, &context)
        let (rule, socket) = (context.symbol(text: wait.rule), context.symbol(text: step.socket))
        let found: Bytes? = if case .met(let data) = progress { data } else { nil }
        guard (found == nil) != wait.isForAbsence else {
            return context.emit(Event(Script.answered.kind, rule, socket, data: found ?? Bytes()))
        }
        let failure =
            wait.isForAbsence
            ? "gave what was not to come on '\(step.socket)': \(awaited(by: step))"
            : "did not give what was due on '\(step.socket)' within \(wait.within): \(awaited(by: step))"
        context.emit(Event(Script.unanswered.kind, rule, socket, data: Bytes(failure)))
        guard !wait.goesOn else { return }
        (steps, hasStopped) = (Fifo(), true)
        count(-expectations, &context)
    }

    private func awaited(by step: Script.Step) -> String {
        switch step.kind {
        case .expect(let expectation, _): filled(expectation).text
        case .open(_, .some, _): "an upgrade"
        default: "a connection"
        }
    }

    private mutating func count(_ change: Int, _ context: inout Context) {
        expectations += change
        context.note(.script(isExpecting: expectations > 0))
    }

    /// A slip in the script ends it with its expectations open, which fails the run.
    private mutating func refuse(_ reason: String, _ context: inout Context) {
        context.emitError(code: "bad_script", reason)
        context.note(.script(isExpecting: true))
        (steps, current, hasStopped) = (Fifo(), nil, true)
        context.setTimer(Timer.done, after: .zero)
    }

    // MARK: Steps

    private mutating func begin(_ context: inout Context) -> Script.Step? {
        guard let step = steps.popFirst() else { return nil }
        current = step
        if let wait = step.wait { context.setTimer(Timer.deadline, after: wait.within) }
        switch step.kind {
        case .open(let node, let path, _):
            let stream = dial(node, for: step, &context)
            guard let path else { break }
            let key = WebSocketHandshake.makeKey(using: &context.random)
            let request = WebSocketHandshake.request(
                host: context.host(of: Endpoint(node)), target: filled(path).escapedAsTarget, key: key)
            lines[stream]?.write(request.encoded(), &context)
        case .request(let node, let method, let path, let body, let signing):
            let stream = line(of: step).flatMap { $0.isOver ? nil : $0.stream } ?? dial(node, for: step, &context)
            let headers = HTTPHeaders(["Host": context.host(of: Endpoint(node)), "Content-Type": "application/json"])
            var request = HTTPRequest(
                method.escapedAsTarget, filled(path).escapedAsTarget, headers: headers, body: filled(body))
            if signing != .none {
                request.target = phrasebook.signedTarget(
                    of: request, at: context.unixTime, isForged: signing == .forged)
            }
            lines[stream]?.write(request.encoded(), &context)
        case .wait(let time):
            context.setTimer(Timer.deadline, after: time)
        case .accept:
            break
        case .send, .expect, .hangUp:
            guard let line = line(of: step) else {
                refuse("no connection is named '\(step.socket)'; open or accept it first", &context)
                return nil
            }
            if case .hangUp(let resets) = step.kind { lines[line.stream]?.end(abruptly: resets, &context) }
            if case .send(let utterance) = step.kind { send(utterance, on: line, &context) }
        }
        return current
    }

    private mutating func send(_ utterance: Script.Utterance, on line: ScriptedLine, _ context: inout Context) {
        var data = filled(utterance.data)
        if utterance.signing != .none {
            data = phrasebook.signed(data, greeting: line.greeting ?? Bytes(), isForged: utterance.signing == .forged)
        }
        let bytes = utterance.encoded(with: data, from: line.side, using: &context.random)
        guard bytes.count * utterance.copies <= Self.sendLimit.bytes else {
            return refuse("one step may send \(Self.sendLimit); ask for fewer copies", &context)
        }
        lines[line.stream]?.write(
            Bytes(Array(repeatElement(Array(bytes), count: utterance.copies).joined())), pace: utterance.pace, &context)
    }

    private mutating func progress(of step: Script.Step, _ context: inout Context) -> Progress {
        switch (step.kind, line(of: step)) {
        case (.wait, _):
            return .waiting
        case (.accept(let upgrades, _), _):
            guard let index = lobby.firstIndex(where: { lines[$0]?.request != nil }) else { return .waiting }
            let stream = lobby.remove(at: index)
            guard let request = lines[stream]?.request else { return .waiting }
            name(stream, after: step, &context)
            if upgrades { lines[stream]?.write(WebSocketHandshake.response(to: request).encoded(), &context) }
            return .met(request.target)
        case (.open(_, let path, _), let line?):
            if path == nil ? line.isOpen : line.isUpgraded { return .met() }
            return line.inbox.isEmpty ? .waiting : .hopeless
        case (.expect(let expectation, _), let line?):
            let expectation = filled(expectation)
            guard let index = line.inbox.firstIndex(where: expectation.isMet) else {
                return line.isOver ? .hopeless : .waiting
            }
            for (name, value) in expectation.values(in: line.inbox[index]) { kept.set(value, for: name) }
            lines[line.stream]?.inbox.remove(at: index)
            return .met(line.inbox[index].data)
        case (_, let line):
            return line?.isWriting == true ? .waiting : .met()
        }
    }

    // MARK: Connections and values

    private func line(of step: Script.Step) -> ScriptedLine? { streams[step.socket].flatMap { lines[$0] } }

    private mutating func dial(_ node: NodeID, for step: Script.Step, _ context: inout Context) -> StreamID {
        let stream = context.connect(to: Endpoint(node))
        lines[stream] = ScriptedLine(stream, as: .client, phrasebook)
        kept.set(context.host(of: Endpoint(node)), for: "host")
        name(stream, after: step, &context)
        return stream
    }

    /// A connection that had the name is closed.
    private mutating func name(_ stream: StreamID, after step: Script.Step, _ context: inout Context) {
        if let old = streams.updateValue(stream, forKey: step.socket) {
            context.close(old)
            lines[old] = nil
        }
        lines[stream]?.answers = step.answers
    }

    /// With each `<NAME>` that has a value replaced by it, in one pass so that no value is read as a name.
    private func filled(_ text: Bytes) -> Bytes {
        var (result, rest) = (Bytes(), text)
        while let (before, after) = rest.split(at: "<") {
            result.append(before)
            if let (name, tail) = after.slice(0..<min(after.count, 64)).split(at: ">"), let value = kept[name] {
                result.append(value)
                rest = after.slice(min(after.count, 64) - tail.count..<after.count)
            } else {
                result.append("<")
                rest = after
            }
        }
        result.append(rest)
        return result
    }

    private func filled(_ expectation: Script.Expectation) -> Script.Expectation {
        var expectation = expectation
        expectation.match = expectation.match.map(filled)
        return expectation
    }
}
