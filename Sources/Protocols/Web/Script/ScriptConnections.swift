import SquallCodecs
import SquallCore

/// A scripted peer's connections, and what each kind of step does with them.
struct ScriptConnections {
    enum Progress {
        case waiting
        case met(Bytes = Bytes())
        /// What the step waits for can no longer come.
        case hopeless
        /// The handshake that it waited for was malformed, and has been refused with this status.
        case refused(status: Int)
    }

    private static var sendLimit: ByteCount { .mebibytes(256) }

    private let codec: any ScriptCodec
    private var lines: [StreamID: ScriptConnection] = [:]
    private var streams: [String: StreamID] = [:]
    private var acceptQueue: AcceptQueue
    private var reactions: Reactions = Reactions()
    private var kept: KeptValues = KeptValues()

    init(_ codec: any ScriptCodec) {
        self.codec = codec
        acceptQueue = AcceptQueue(socketPath: codec.socketPath)
    }

    mutating func handle(_ input: Input, _ context: inout Context) throws(Script.ScriptError) {
        switch input {
        case .started:
            HTTPServer.listen(acceptQueue: nil, &context)
        case .accepted(let stream):
            acceptQueue.add(ScriptConnection(stream, as: .server, with: context.caller(on: stream), codec), &context)
        default:
            guard let stream = input.stream else { return }
            guard lines[stream] != nil else { return acceptQueue.handle(input, on: stream, &context) }
            lines[stream]?.handle(input, &context)
            keepValues(of: stream)
            try react(on: stream, &context)
        }
    }

    /// The step has joined the script, and will begin when those before it are done.
    mutating func announce(_ step: Script.Step) {
        if case .accept(let admission, _) = step.kind { acceptQueue.announce(admission) }
    }

    /// Whom the step's connection is with, or was last with.
    func partner(in step: Script.Step) -> NodeID? { line(of: step)?.partner ?? acceptQueue.stray?.sender }

    func awaited(by step: Script.Step) -> String {
        switch step.kind {
        case .expect(let expectation, _): return expectation.filled(from: kept).text
        case .accept(let admission, _): return acceptQueue.description(of: admission)
        case .expectMembers(let members, let channel, _):
            func text(_ list: [Bytes]) -> String { "[\(list.map(\.text).joined(separator: ", ").prefix(200))]" }
            let channel = kept.fill(channel).text
            let told = text(line(of: step)?.members[channel] ?? [])
            return "the members \(text(memberList(members))) in '\(channel)', where its messages add up to \(told)"
        case .open(_, .some, _): return "an upgrade"
        default: return "a connection"
        }
    }

    mutating func begin(_ step: Script.Step, _ context: inout Context) throws(Script.ScriptError) {
        switch step.kind {
        case .open(let node, let path, _):
            let stream = dial(node, for: step, &context)
            guard let target = path.map({ kept.fill($0).text.escapedAsTarget }) else { break }
            let key = WebSocketHandshake.makeKey(using: &context.random)
            let request = WebSocketHandshake.request(
                host: context.host(of: Endpoint(node)), target: target, key: key.span)
            lines[stream]?.write(request, &context)
        case .request(let node, let insists, let method, let path, let body, let further, let signing):
            let open = line(of: step).flatMap { $0.isOver || insists && $0.partner != node ? nil : $0.stream }
            let stream = open ?? dial(node, for: step, &context)
            var headers = HTTPHeaders(["Host": context.host(of: Endpoint(node))])
            for (name, text) in further?.pairs ?? [] { headers.add(name, kept.fill(text).text) }
            if headers.mediaType == nil { headers.add("Content-Type", "application/json") }
            var request = HTTPRequest(
                method.escapedAsTarget, kept.fill(path).text.escapedAsTarget, headers: headers,
                body: kept.fill(body).text)
            if signing != .none {
                let time = context.unixTime - .seconds(signing == .stale ? 86_400 : 0)
                request = codec.signed(request, at: time, isForged: signing == .forged)
            }
            lines[stream]?.write(request.encoded(), &context)
        case .respond(let status, let body):
            let headers = HTTPHeaders(["Content-Type": "application/json"])
            let response = HTTPResponse(status, headers: headers, body: kept.fill(body).text)
            lines[try openedLine(of: step).stream]?.write(response.encoded(), &context)
        case .send(let utterance):
            try send(utterance, on: openedLine(of: step), &context)
        case .hangUp(let resets):
            lines[try openedLine(of: step).stream]?.end(abruptly: resets, &context)
        case .expect(let expectation, let wait):
            _ = try openedLine(of: step)
            // A misspelt name would make sure that nothing like it comes.
            guard wait.isForAbsence, let name = expectation.unknownName(in: kept) else { break }
            throw Script.ScriptError("nothing is kept as <\(name)>, so 'absent' could not fail")
        case .expectMembers:
            _ = try openedLine(of: step)
        case .whenever(let reaction):
            reactions.add(reaction)
            for stream in streams.values.sorted(by: { $0.key < $1.key }) {
                lines[stream]?.examined = 0
                try react(on: stream, &context)
            }
        case .fallSilent:
            let line = try openedLine(of: step)
            lines[line.stream]?.answers = false
            lines[line.stream]?.isSilent = true
            context.note(.partner(line.partner))
            context.emit(Event(Script.silent.kind, context.symbol(text: step.socket)))
        case .accept:
            acceptQueue.beginAccept()
        case .wait:
            break
        }
    }

    mutating func progress(of step: Script.Step, _ context: inout Context) throws(Script.ScriptError) -> Progress {
        switch (step.kind, line(of: step)) {
        case (.wait, _):
            return .waiting
        case (.accept(let admission, _), _):
            return accept(admission, for: step, &context)
        case (.open(_, let path, _), let line?):
            if path == nil ? line.isOpen : line.isUpgraded { return .met() }
            return line.inbox.isEmpty ? .waiting : .hopeless
        case (.expect(let expectation, let wait), let line?):
            let expectation = expectation.filled(from: kept)
            guard let index = line.inbox.firstIndex(where: { expectation.content(of: $0) != nil }),
                let content = expectation.content(of: line.inbox[index])
            else {
                guard !wait.isForAbsence || !line.hasOverflowed else {
                    throw Script.ScriptError("more came on '\(step.socket)' than is kept, so 'absent' cannot tell")
                }
                // A client need not close a socket that it has given up for dead.
                let isGivenUp = line.isSilent && acceptQueue.hasNewConnection(from: line.partner)
                if isGivenUp, expectation.content(of: ScriptConnection.Arrival(form: .end)) != nil { return .met() }
                return line.isOver ? .hopeless : .waiting
            }
            kept.keep(expectation.values(in: content) ?? [])
            lines[line.stream]?.removeArrival(at: index)
            return .met(content)
        case (.expectMembers(let members, let channel, _), let line?):
            if line.members[kept.fill(channel).text] == memberList(members) { return .met() }
            return line.isOver ? .hopeless : .waiting
        case (.whenever, _):
            return .met()
        case (_, let line):
            return line?.isWriting == true ? .waiting : .met()
        }
    }

    private mutating func send(_ utterance: Script.Utterance, on line: ScriptConnection, _ context: inout Context)
        throws(Script.ScriptError)
    {
        var data = kept.fill(utterance.data).text
        if utterance.signing != .none {
            guard utterance.signing != .stale,
                let signed = line.codec.signed(data, at: context.unixTime, isForged: utterance.signing == .forged)
            else { throw Script.ScriptError("this message cannot take a \(utterance.signing) signature") }
            data = signed
        }
        var bytes: [UInt8] = []
        if utterance.isMessage {
            for (opcode, payload) in try line.codec.frames(of: data) {
                bytes.append(utterance.frame(opcode, payload, from: line.side, using: &context.random))
            }
        } else {
            bytes.append(utterance.encoded(with: data, from: line.side, using: &context.random))
        }
        guard bytes.count * utterance.copies <= Self.sendLimit.bytes else {
            throw Script.ScriptError("one step may send \(Self.sendLimit); ask for fewer copies")
        }
        lines[line.stream]?.write(
            Bytes(Array(repeatElement(bytes, count: utterance.copies).joined())), pace: utterance.pace, &context)
    }

    private func memberList(_ names: [Bytes]) -> [Bytes] { Set(names.map { kept.fill($0).text }).sorted() }

    private mutating func react(on stream: StreamID, _ context: inout Context) throws(Script.ScriptError) {
        guard !reactions.isEmpty, let socket = streams.first(where: { $0.value == stream })?.key,
            var line = lines.removeValue(forKey: stream)
        else { return }
        defer { lines[stream] = line }
        try reactions.apply(to: &line, named: socket, kept: &kept, &context)
    }

    // MARK: Connections

    private mutating func keepValues(of stream: StreamID) {
        kept.keep(lines[stream]?.values ?? [])
        lines[stream]?.values = []
    }

    private mutating func accept(_ admission: Script.Admission, for step: Script.Step, _ context: inout Context)
        -> Progress
    {
        guard let line = acceptQueue.take(admission, &context), let request = line.request else { return .waiting }
        lines[line.stream] = line
        keepValues(of: line.stream)
        name(line.stream, after: step, &context)
        guard admission.upgrades else { return .met(request.target) }
        if let response = WebSocketHandshake.refusal(of: request) {
            lines[line.stream]?.refuse(with: response, &context)
            return step.wait?.isForAbsence == true ? .met(request.target) : .refused(status: response.status)
        }
        lines[line.stream]?.write(WebSocketHandshake.acceptance(of: request), &context)
        return .met(request.target)
    }

    private func line(of step: Script.Step) -> ScriptConnection? { streams[step.socket].flatMap { lines[$0] } }

    private func openedLine(of step: Script.Step) throws(Script.ScriptError) -> ScriptConnection {
        guard let line = line(of: step) else {
            throw Script.ScriptError("no connection is named '\(step.socket)'; open or accept it first")
        }
        return line
    }

    private mutating func dial(_ node: NodeID, for step: Script.Step, _ context: inout Context) -> StreamID {
        let stream = context.connect(to: Endpoint(node))
        lines[stream] = ScriptConnection(stream, as: .client, with: node, codec)
        kept.keep([("host", context.host(of: Endpoint(node)))])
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
}
