import SquallCodecs
import SquallCore

/// The steps and events of a scripted peer.
package enum Script {
    /// One step, about the connection of this name.
    struct Step {
        enum Kind {
            case open(to: NodeID, path: Bytes?, Wait)
            case accept(Admission, Wait)
            case send(Utterance)
            /// Unless `insists`, a connection that is open takes it, whomever that is with.
            case request(to: NodeID, insists: Bool, method: Bytes, path: Bytes, body: Bytes, headers: Texts?, Signing)
            case respond(status: Int, body: Bytes)
            case expect(Expectation, Wait)
            case expectMembers([Bytes], channel: Bytes, Wait)
            case whenever(Reaction)
            case wait(Interval)
            case fallSilent
            case hangUp(resets: Bool)
        }

        let socket: String
        let kind: Kind
        /// For a step that makes a connection: whether the peer answers its pings and close frame by itself.
        var answers: Bool = true

        var wait: Wait? {
            switch kind {
            case .open(_, _, let wait), .accept(_, let wait), .expect(_, let wait), .expectMembers(_, _, let wait):
                wait
            case .send, .request, .respond, .whenever, .wait, .fallSilent, .hangUp: nil
            }
        }

        /// The longest that it takes, apart from writing.
        var duration: Interval? { if case .wait(let time) = kind { time } else { wait?.within } }
    }

    /// A mistake in a script.
    package struct ScriptError: Error {
        let reason: String

        package init(_ reason: String) { self.reason = reason }
    }

    /// How long a step waits, and what it means if that is in vain.
    struct Wait {
        let within: Interval
        let rule: String
        /// Whether the step is met by nothing coming.
        var isForAbsence: Bool = false
        var goesOn: Bool = false
    }

    package enum Signing: String, CaseIterable, SettingValue {
        case none, valid, forged
        /// Sound, but a day old.
        case stale
    }

    private enum NextAction: String, CaseIterable, SettingValue {
        case stop, `continue`
    }

    package static let answered: EventType = EventType(
        "answered", "A step got what it expected",
        fields: [EventField("rule", .first), EventField("socket", .second), EventField("data", .data)])
    package static let unanswered: EventType = EventType(
        "unanswered", "A step did not get what it expected",
        fields: [EventField("rule", .first), EventField("socket", .second), EventField("message", .data)])
    static let silent: EventType = EventType(
        "silent", "The peer has stopped answering on a connection", fields: [EventField("socket", .first)])
    static let done: EventType = EventType("done", "The script has no more steps, or has stopped at a failure")

    static let noSignatures: String = "this protocol has no signatures"
    static let socket: Key<String> = Key("socket", .text, default: "main", "Names one of the peer's connections")
    static let sign: Key<Signing> = Key("sign", default: .none, "Adds the signature that the protocol wants")
    private static let headers: Key<Texts?> = Key("headers", .table, "Headers to add")
    private static let status: Key<Int> = Key(
        "status", .count(atLeast: 200, atMost: 599), default: 200, "The HTTP status")
    private static let upgradePath: Key<Bytes?> = Key("path", .text, "Upgrade to WebSocket here; without it, plain TCP")
    private static let path: Key<Bytes> = Key("path", .text, "The path and query")
    private static let method: Key<Bytes?> = Key("method", .text, "POST if there is data, and otherwise GET")
    private static let channel: Key<Bytes> = Key("channel", .text, "The presence channel")
    private static let members: Key<Texts?> = Key("members", .texts, "The ids of all its members; none by default")
    private static let answers: Key<Bool> = Key(
        "answers", .flag, default: true, "Whether pings and a close frame are answered without a step")
    private static let within: Key<Interval> = Key("within", .interval, default: .seconds(5), "How long to wait")
    static let absent: Key<Bool> = Key("absent", .flag, default: false, "Expect that it does not come")
    private static let otherwise: Key<NextAction> = Key(
        "otherwise", default: .stop, "What the script does on a failure")
    private static let time: Key<Interval> = Key("time", .interval, "How long")
    private static let abruptly: Key<Bool> = Key("abruptly", .flag, default: false, "With a reset in place of a FIN")

    /// `rules` are those that a step may hold its partner to.
    static func actions(server: String, rules: [String], signs: Bool) -> [Action<Result<Step, ScriptError>>] {
        let to = Key<NodeID?>("to", .node(usually: server), "Whom to dial; the first \(server) by default")
        @Sendable func callee(_ arguments: Settings) throws(ScriptError) -> NodeID {
            guard let node = arguments[to] else { throw ScriptError("there is no \(server) to dial; add 'to'") }
            return node
        }
        let rule = Key<String>(
            "rule", .choice(rules), default: WebRule.scriptAnswer.rule.id, "The rule that a failure breaks")
        @Sendable func wait(_ arguments: Settings) -> Wait {
            Wait(
                within: arguments[within], rule: arguments[rule], isForAbsence: arguments[absent],
                goesOn: arguments[otherwise] == .continue)
        }
        func action(
            _ name: String, _ help: String, _ fields: [Field],
            _ kind: @escaping @Sendable (Settings) throws(ScriptError) -> Step.Kind
        ) -> Action<Result<Step, ScriptError>> {
            Action(name, help, arguments: fields) { arguments in
                Result { () throws(ScriptError) in
                    Step(socket: arguments[socket], kind: try kind(arguments), answers: arguments[answers])
                }
            }
        }
        let signing = signs ? sign : sign.idle(noSignatures)
        let waiting = [within.field, absent.field, rule.field, otherwise.field]
        return [
            action(
                "open", "Dial, and wait until the connection is open",
                [socket.field, to.field, upgradePath.field, answers.field, within.field, rule.field]
            ) { arguments throws(ScriptError) in
                .open(to: try callee(arguments), path: arguments[upgradePath], wait(arguments))
            },
            action(
                "accept", "Wait for the next connection and its request",
                [socket.field] + Admission.fields + [answers.field] + waiting
            ) { .accept(Admission($0), wait($0)) },
            action("send", "Send a frame or bytes, sound or not", [socket.field] + Utterance.fields) {
                arguments throws(ScriptError) in .send(try Utterance(arguments))
            },
            action(
                "request", "Send an HTTP request, dialling if need be",
                [socket.field, to.field, method.field, path.field, headers.field, signing.field] + Payload.fields
            ) { arguments throws(ScriptError) in
                let body = arguments.payload
                let method = arguments[method] ?? (body.isEmpty ? "GET" : "POST")
                return .request(
                    to: try callee(arguments), insists: arguments.gives(to.field), method: method,
                    path: arguments[path], body: body,
                    headers: arguments[headers], arguments[sign])
            },
            action("respond", "Answer an HTTP request", [socket.field, status.field] + Payload.fields) {
                .respond(status: $0[status], body: $0.payload)
            },
            action("expect", "Wait for a message", [socket.field] + Expectation.fields + waiting) {
                arguments throws(ScriptError) in .expect(try Expectation(arguments), wait(arguments))
            },
            action(
                "expect_members", "Wait until what the connection was told adds up to this member list",
                [socket.field, channel.field, members.field, within.field, rule.field, otherwise.field]
            ) { .expectMembers($0[members]?.all ?? [], channel: $0[channel], wait($0)) },
            action(
                "whenever", "From now on, answer or judge each message of a kind, if any comes",
                Reaction.fields(signs: signs) + [rule.field]
            ) { arguments throws(ScriptError) in .whenever(try Reaction(arguments, rule: rule)) },
            action("fall_silent", "Play dead: answer nothing more on the connection", [socket.field]) { _ in
                .fallSilent
            },
            action("wait", "Let time pass", [time.field]) { .wait($0[time]) },
            action("hang_up", "End the connection", [socket.field, abruptly.field]) { .hangUp(resets: $0[abruptly]) },
        ]
    }
}

extension Context {
    /// Says how a script's partner fared under a rule. With a `failure`, it has broken the rule.
    mutating func judge(_ partner: NodeID?, under rule: String, on socket: String, data: Bytes, failure: String?) {
        let (rule, socket) = (symbol(text: rule), symbol(text: socket))
        let kind = failure == nil ? Script.answered.kind : Script.unanswered.kind
        note(.partner(partner))
        emit(Event(kind, rule, socket, data: failure.map { Bytes($0) } ?? data))
    }
}

extension Settings {
    func forbid(_ idle: [Field]) throws(Script.ScriptError) {
        guard let field = idle.first(where: { values[$0.name] != nil }) else { return }
        throw Script.ScriptError("'\(field.name)' does nothing in this step; remove it")
    }
}
