import SquallCodecs
import SquallCore

extension ProtocolDescription {
    /// Says what a message to or from a real client means, by the calls that your simulated client would make for it:
    /// `emit`, `setSubscribed`, `didPublish` and `deliver`.
    public typealias ClientReader = @Sendable (WebMessage, inout Context) -> Void

    /// The same protocol, as one that runs over HTTP and WebSocket.
    ///
    /// It is then held to their rules, has the role `peer` for scripts, and works with real peers, programs and
    /// `squall check`. Its roles get the events `sent` and `received`.
    ///
    /// - Parameters:
    ///   - paths: Those that its requests and sockets go to. In a capture, they and the paths below them tell its traffic
    ///     from that of other applications.
    ///   - monitor: Judges its own rules.
    ///   - readClient: Without it, a real client's deliveries and events are not known.
    public func overWeb(
        at paths: [String], judgedBy monitor: some WebMonitor, readingClientsWith readClient: ClientReader? = nil
    ) -> ProtocolDescription {
        let pattern = TrafficPattern(paths: paths.map { Bytes($0) })
        let own = monitor.rules.enumerated().map { (number: WebRule.firstOwnNumber + $0, rule: $1) }
        let entries = WebRule.entries + own
        let roles = webRoles(rules: entries.map(\.rule))
        let events = roles.filter { $0.stance == .dials }.flatMap(\.events).map(\.kind)
        let ruleChecking = RuleChecking(
            entries, checker: { _ in WebMonitorChecker(monitor, roles: roles, pattern: pattern) },
            interpreter: { WebInterpreter($0, events: events, meaning: readClient) })
        let requirements = CaptureRequirements(
            allConnections: monitor.rulesAcrossConnections, allClients: monitor.rulesAcrossConnections,
            applications: monitor.rulesBeyondTheWire
        ) { HTTPRecognizer(pattern) }
        let moments = self.roles.map { FaultProfile.Moment("as a message leaves", $0, "sent") }
        return ProtocolDescription(name, help, roles: roles).judged(by: ruleChecking).checked(by: requirements)
            .explored(by: FaultProfile(moments: moments))
    }

    /// The same, for a protocol that has no rules of its own.
    public func overWeb(at paths: [String], readingClientsWith readClient: ClientReader? = nil) -> ProtocolDescription {
        overWeb(at: paths, judgedBy: NoRules(), readingClientsWith: readClient)
    }

    private func webRoles(rules: [Rule]) -> [Role] {
        let described = roles.map { role in EventType.messages(WebMessage.Kind.self).reduce(role) { $0.adding($1) } }
        guard let server = roles.first(where: { $0.stance == .listens }),
            !roles.contains(where: { $0.name == ScriptedPeer.name })
        else { return described }
        return described + [ScriptedPeer.role(server: server.name, options: [], rules: rules) { _ in TextCodec() }]
    }
}

extension TrafficPattern {
    /// Whatever goes to these paths or below them is the protocol's.
    fileprivate init(paths: [Bytes]) {
        self.init(publicParameters: []) { request in
            // With a slash after each, a path starts with itself and with those above it.
            let asked: Bytes = "\(request.path)/"
            let isOwn = paths.contains { asked.starts(with: $0.last == UInt8(ascii: "/") ? $0 : "\($0)/") }
            return isOwn ? .certain : .foreign
        } confirms: { _ in
            false
        }
    }
}

private struct NoRules: WebMonitor {
    let rules: [Rule] = []

    func watch(_ message: WebMessage, on connection: Int, _ jury: inout Jury) {}
}

/// A script's `message` is one text message, and nothing is signed.
private struct TextCodec: ScriptCodec {
    func hear(_ utterance: Conversation.Utterance, from speaker: Conversation.Side) -> DecodedInput {
        var input = DecodedInput()
        if case .frame(.text(let text)) = utterance { input.messages = [text] }
        return input
    }

    func signed(_ text: Bytes, at time: Interval, isForged: Bool) -> Bytes? { nil }
    func signed(_ request: HTTPRequest, at time: Interval, isForged: Bool) -> HTTPRequest { request }
    func frames(of message: Bytes) -> [(opcode: WebSocketFrame.Opcode, payload: Bytes)] { [(.text, message)] }
}
