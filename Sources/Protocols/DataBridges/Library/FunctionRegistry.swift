import SquallCore

/// Makes the functions that a scenario declares, out of their keys or out of those that were written in Swift.
struct FunctionRegistry: Sendable {
    private static let reply: Key<Bytes?> = Key("reply", .content, "The last part of the response; empty by default")
    private static let echo: Key<Bool> = Key("echo", .flag, default: false, "Reply with the argument")
    private static let parts: Key<Texts?> = Key("parts", .texts, "Parts that come before the last")
    private static let delay: Key<Interval> = Key(
        "delay", .delay, default: .zero, "The time before the first part. The delays of several calls run side by side")
    private static let gap: Key<Interval> = Key("gap", .delay, default: .zero, "The time after each part but the last")
    private static let exception: Key<Bytes?> = Key(
        "exception", .text,
        "End with an exception of this code. After a reply that is too late, and the callee gets an error")
    private static let message: Key<Bytes> = Key("message", .text, default: "", "The exception's message")
    private static let silent: Key<Bool> = Key(
        "silent", .flag, default: false, "Never end the response, whatever other keys are given")
    private static let tracker: Key<Bool> = Key(
        "tracker", .flag, default: false, "Tell the callee if a part of the response cannot be delivered")

    private let written: [String: DataBridges.Function]
    private let swift: Key<String?>

    init(_ written: [String: DataBridges.Function]) {
        self.written = written
        swift = Key("swift", .choice(written.keys.sorted()), "In place of the other keys: a function written in Swift")
    }

    /// The keys of one function.
    var fields: [Field] {
        let ends = Condition.with(Self.silent, false)
        let declared = [
            Self.reply.field.excluding([Self.echo.field]).only(ends), Self.echo.field.only(ends), Self.parts.field,
            Self.delay.field,
            Self.gap.field.needing(Self.parts.field),
            Self.exception.field.only(ends), Self.message.field.needing(Self.exception.field), Self.silent.field,
            Self.tracker.field,
        ]
        return declared + (written.isEmpty ? [] : [swift.field.excluding(declared)])
    }

    func isDeclared(by keys: Settings) -> Bool { keys.code != nil || fields.contains { keys.values[$0.name] != nil } }

    /// A client's own functions are those of the server with no name.
    func functions(of servers: [(name: Bytes, value: Named<Settings>)]) -> NumberMap<DataBridges.Function> {
        var functions = NumberMap<DataBridges.Function>()
        for (server, declared) in servers {
            for (name, keys) in declared.entries {
                functions.set(function(keys), for: FunctionName.key(server: server, name: name))
            }
        }
        return functions
    }

    func function(_ keys: Settings) -> DataBridges.Function {
        if let function = keys.code?.closure as? DataBridges.Function { return function }
        if let function = keys[swift].flatMap({ written[$0] }) { return function }
        guard !keys[Self.echo] else {
            let blank = Self.response(keys, reply: Bytes())
            return { call, response in response = blank.ending(with: call.envelope.payload) }
        }
        let fixed = Self.response(keys, reply: keys[Self.reply])
        return { _, response in response = fixed }
    }

    private static func response(_ keys: Settings, reply: Bytes?) -> DataBridges.Response {
        var response = DataBridges.Response()
        response.tracker = keys[tracker]
        response.wait(keys[delay])
        for part in keys[parts]?.all ?? [] {
            response.add(.next, part)
            response.wait(keys[gap])
        }
        guard !keys[silent] else { return response }
        if reply != nil || keys[exception] == nil { response.add(.end, reply ?? Bytes()) }
        if let code = keys[exception] { response.add(.exception, Envelope.describing(exception: code, keys[message])) }
        return response
    }
}
