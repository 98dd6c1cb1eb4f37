import SquallCore
import SquallWire

/// A scripted peer's connections, and what each kind of step does with them.
struct Stage {
    enum Progress {
        case waiting
        case met(Bytes = Bytes())
        /// What the step waits for can no longer come.
        case hopeless
    }

    /// Connections that wait for an `accept`, beyond which further ones are reset.
    private static var lobbyLimit: Int { 128 }
    private static var sendLimit: ByteCount { .mebibytes(256) }

    private let phrasebook: any Phrasebook
    private var lines: [StreamID: ScriptedLine] = [:]
    private var streams: [String: StreamID] = [:]
    private var lobby: [StreamID] = []
    private var kept: KeptValues = KeptValues()

    init(_ phrasebook: any Phrasebook) { self.phrasebook = phrasebook }

    mutating func handle(_ input: Input, _ context: inout Context) {
        switch input {
        case .started:
            HTTPServer.listen(acceptQueue: nil, &context)
        case .accepted(let stream):
            guard lobby.count < Self.lobbyLimit else { return context.abort(stream) }
            lines[stream] = ScriptedLine(stream, as: .server, with: context.caller(on: stream), phrasebook)
            lobby.append(stream)
        default:
            guard let stream = input.stream else { return }
            lines[stream]?.handle(input, &context)
            kept.keep(lines[stream]?.values ?? [])
            lines[stream]?.values = []
            if lines[stream]?.isOver == true, let index = lobby.firstIndex(of: stream) {
                lines[lobby.remove(at: index)] = nil
            }
        }
    }

    /// Whom the step's connection is with, or was last with.
    func partner(in step: Script.Step) -> NodeID? { line(of: step)?.partner }

    func awaited(by step: Script.Step) -> String {
        switch step.kind {
        case .expect(let expectation, _): expectation.filled(from: kept).text
        case .open(_, .some, _): "an upgrade"
        default: "a connection"
        }
    }

    mutating func begin(_ step: Script.Step, _ context: inout Context) throws(Script.Slip) {
        switch step.kind {
        case .open(let node, let path, _):
            let stream = dial(node, for: step, &context)
            guard let target = path.map({ kept.fill($0).text.escapedAsTarget }) else { break }
            let key = WebSocketHandshake.makeKey(using: &context.random)
            let request = WebSocketHandshake.request(host: context.host(of: Endpoint(node)), target: target, key: key)
            lines[stream]?.write(request.encoded(), &context)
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
                request = phrasebook.signed(request, at: time, isForged: signing == .forged)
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
            throw Script.Slip("nothing is kept as <\(name)>, so 'absent' could not fail")
        case .accept, .wait:
            break
        }
    }

    mutating func progress(of step: Script.Step, _ context: inout Context) throws(Script.Slip) -> Progress {
        switch (step.kind, line(of: step)) {
        case (.wait, _):
            return .waiting
        case (.accept(let upgrades, _), _):
            guard let index = lobby.firstIndex(where: { lines[$0]?.request != nil }),
                let request = lines[lobby[index]]?.request
            else { return .waiting }
            let stream = lobby.remove(at: index)
            name(stream, after: step, &context)
            if upgrades { lines[stream]?.write(WebSocketHandshake.response(to: request).encoded(), &context) }
            return .met(request.target)
        case (.open(_, let path, _), let line?):
            if path == nil ? line.isOpen : line.isUpgraded { return .met() }
            return line.inbox.isEmpty ? .waiting : .hopeless
        case (.expect(let expectation, let wait), let line?):
            let expectation = expectation.filled(from: kept)
            guard let index = line.inbox.firstIndex(where: { expectation.content(of: $0) != nil }),
                let content = expectation.content(of: line.inbox[index])
            else {
                guard !wait.isForAbsence || !line.hasOverflowed else {
                    throw Script.Slip("more came on '\(step.socket)' than is kept, so 'absent' cannot tell")
                }
                return line.isOver ? .hopeless : .waiting
            }
            kept.keep(expectation.values(in: content) ?? [])
            lines[line.stream]?.inbox.remove(at: index)
            return .met(content)
        case (_, let line):
            return line?.isWriting == true ? .waiting : .met()
        }
    }

    private mutating func send(_ utterance: Script.Utterance, on line: ScriptedLine, _ context: inout Context)
        throws(Script.Slip)
    {
        var data = kept.fill(utterance.data).text
        if utterance.signing != .none {
            guard utterance.signing != .stale,
                let signed = line.phrasebook.signed(data, at: context.unixTime, isForged: utterance.signing == .forged)
            else { throw Script.Slip("this message cannot take a \(utterance.signing) signature") }
            data = signed
        }
        var bytes: [UInt8] = []
        if utterance.isMessage {
            for (opcode, payload) in try line.phrasebook.frames(of: data) {
                bytes.append(utterance.frame(opcode, payload, from: line.side, using: &context.random))
            }
        } else {
            bytes.append(utterance.encoded(with: data, from: line.side, using: &context.random))
        }
        guard bytes.count * utterance.copies <= Self.sendLimit.bytes else {
            throw Script.Slip("one step may send \(Self.sendLimit); ask for fewer copies")
        }
        lines[line.stream]?.write(
            Bytes(Array(repeatElement(bytes, count: utterance.copies).joined())), pace: utterance.pace, &context)
    }

    // MARK: Connections

    private func line(of step: Script.Step) -> ScriptedLine? { streams[step.socket].flatMap { lines[$0] } }

    private func openedLine(of step: Script.Step) throws(Script.Slip) -> ScriptedLine {
        guard let line = line(of: step) else {
            throw Script.Slip("no connection is named '\(step.socket)'; open or accept it first")
        }
        return line
    }

    private mutating func dial(_ node: NodeID, for step: Script.Step, _ context: inout Context) -> StreamID {
        let stream = context.connect(to: Endpoint(node))
        lines[stream] = ScriptedLine(stream, as: .client, with: node, phrasebook)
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
