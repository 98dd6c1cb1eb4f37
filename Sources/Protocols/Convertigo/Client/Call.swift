import SquallCodecs
import SquallCore

/// One call, and those that follow it if it succeeds.
struct Call {
    static let requestable: Key<Bytes> = Key(
        "requestable", .text, "[PROJECT].SEQUENCE, [PROJECT].CONNECTOR.TRANSACTION or fs://[DATABASE].VERB")
    private static let parameters: Key<Bytes> = Key(
        "params", .object, default: "{}",
        "The call's parameters. For the server, a list repeats its name, and any other value goes as text"
    )
    .checking { Call($0.settings).idleParameters }
    private static let format: Key<ReplyFormat> = Key("format", default: .json, "The format of the reply")
        .only(Condition("where the reply is no attachment") { Call($0.settings).verb != .getAttachment })
    private static let tag: Key<Bytes> = Key("tag", .text, default: "", "A text that the resulting events carry")
    private static let cache: Key<Settings?> = Key("cache", .record(Cache.Policy.fields), "Turns the local cache on")
        .only(Condition("on a call to the server") { Call($0.settings).verb == nil })
        .only(Condition("without __localCache") { Call($0.settings).parameters["__localCache"] == nil })
    private static let takesPayload: Condition = Condition("for the server, post and put_attachment") {
        [nil, .post, .putAttachment].contains(Call($0.settings).verb)
    }
    private static let then: Key<Listed<Settings>?> = Key(
        "then", .list(.record(ownFields)),
        "A call, or a list of calls to make one after another. {reply.PATH} in "
            + "a parameter is a value of the last reply. A failure ends the chain")

    private static let ownFields: [Field] = [requestable.field, parameters.field, format.field, tag.field, cache.field]
    static let fields: [Field] = ownFields + Payload.fields.map { $0.only(takesPayload) } + [then.field]

    let requestable: Bytes
    let format: ReplyFormat
    let tag: Bytes
    private(set) var parameters: JSON
    /// The step's `data` or `size`.
    let payload: Bytes?
    private let policy: Cache.Policy?
    private(set) var sequel: ArraySlice<Call>
    /// What later steps have ended of it, when it is repeated after a restart.
    private(set) var lapsed: [StandingCall]

    init(_ arguments: Settings) {
        (requestable, format, tag) = (arguments[Self.requestable], arguments[Self.format], arguments[Self.tag])
        parameters = JSON(object: arguments[Self.parameters])
        payload = arguments.filler ?? arguments.values[Payload.data.field.name].map { _ in arguments.payload }
        policy = arguments[Self.cache].map(Cache.Policy.init)
        sequel = ArraySlice(arguments[Self.then]?.all.map(Call.init) ?? [])
        lapsed = StandingCall.lapsed(in: arguments)
    }

    /// Nil unless it is for a local database.
    var verb: Requestable.Verb? { if case .local(_, let verb)? = try? Requestable(requestable) { verb } else { nil } }
    var liveID: Bytes? { parameters["__live"]?.text }
    var isContinuous: Bool { parameters["continuous"]?.flag == true }
    var cancels: Bool { parameters["cancel"]?.flag == true }

    /// Whether a later call of its chain starts a continuous replication.
    var leadsToLiveSync: Bool { sequel.contains { $0.isContinuous && $0.replicatedDatabase != nil } }

    /// The database that it starts to replicate, if any. An empty name means the default one.
    private var replicatedDatabase: Bytes? { cancels ? nil : Self.database(replicatedBy: requestable) }

    /// Those of a step's whole chain. Few steps have any, which shows without reading their parameters.
    static func replicatedDatabases(by arguments: Settings) -> [(name: Bytes, afterCall: Bool)] {
        let links = [arguments] + (arguments[then]?.all ?? [])
        return links.indices.filter { database(replicatedBy: links[$0][requestable]) != nil }.compactMap { index in
            let afterCall = links[..<index].contains { link in
                if case .remote? = try? Requestable(link[requestable]) { true } else { false }
            }
            return Call(links[index]).replicatedDatabase.map { ($0, afterCall) }
        }
    }

    private static func database(replicatedBy requestable: Bytes) -> Bytes? {
        guard case .local(let database, let verb)? = try? Requestable(requestable) else { return nil }
        return verb.directions.isEmpty ? nil : database
    }

    /// For the server, a list repeats its name.
    var form: Form {
        Form(
            fields: ownParameters.flatMap { member in
                (member.value.elements ?? [member.value]).map { (member.key, $0.text) }
            })
    }

    /// Without the calls that follow it.
    var alone: Call {
        var call = self
        call.sequel = []
        return call
    }

    /// What an application makes of the chain after a restart: it writes nothing again, and calls the server only if
    /// that may be its first login.
    func repeated(callsServer: Bool) -> Call? {
        let links = ([self] + sequel).filter { link in
            guard let verb = link.verb else { return callsServer }
            return link.liveID != nil || link.isContinuous && !verb.directions.isEmpty
        }
        guard var first = links.first else { return nil }
        (first.sequel, first.lapsed) = (links.dropFirst(), lapsed)
        return first
    }

    /// With the payload as one more, and without those that only the SDK reads.
    var ownParameters: [JSON.Member] {
        (parameters.members ?? []).filter { $0.key != "__localCache" && $0.key != "__live" }
            + (payload.map { [JSON.Member("data", .string($0))] } ?? [])
    }

    /// Nil if the cache is off.
    func cachePolicy() throws(CallError) -> Cache.Policy? {
        let policy = try parameters["__localCache"].map(Cache.Policy.init(parameter:)) ?? policy
        return policy?.isEnabled == true ? policy : nil
    }

    func text(_ name: StaticString) throws(CouchError) -> Bytes {
        guard let value = parameters[name] else { throw .badRequest("the parameter '\(name.description)' is missing") }
        return value.text
    }

    func next(after reply: @autoclosure () -> JSON) -> Call? {
        guard var next = sequel.first else { return nil }
        let scope: JSON = ["reply": reply()]
        next.parameters = next.parameters.filled { $0.parts(separatedBy: ".").reduce(scope) { $0?[step: $1] } }
        (next.sequel, next.lapsed) = (sequel.dropFirst(), lapsed)
        return next
    }
}
