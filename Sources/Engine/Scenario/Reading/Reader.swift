import SquallCore

/// What has been read of a scenario so far, which later parts refer to.
struct Environment: Sendable {
    var parameters: [String: String] = [:]
    var links: [(name: String, link: Link)] = Link.profiles.map { ($0, $1) }
    var directory: NodeDirectory = NodeDirectory()
    /// In the order of the directory's entries.
    var casting: [(protocol: ProtocolDescription, role: Role)] = []
    /// Those of the nodes, or every known one while that is in doubt.
    var protocols: [ProtocolDescription] = []
    var groups: [(name: String, nodes: NodeSet)] = []
    /// Parameters, links, nodes and groups that had errors. Their uses stay quiet, so one slip gives one message.
    var broken: Set<String> = []
    var random: RandomStream = RandomStream(seed: 0)
    var end: Instant = .never
    var world: RadioEnvironment?
    var grid: Grid = Grid()
    /// The paths that traces and tables were read from, by where they are named.
    var files: [SourcePosition: String] = [:]
    /// What `chaos` stands for with this seed.
    var drawnSteps: [YAMLNode] = []
    var drawnExpectations: [YAMLNode] = []
    var secretSearch: SecretSearch = SecretSearch()

    var metrics: [Metric] { Metric.all(of: casting.map(\.protocol), in: world) }

    mutating func sow(_ seed: UInt64) { random = RandomStream(seed: seed).named("selections") }
}

/// Turns YAML into the parts of a plan. A method that meets an error reports it and returns nil, and reading goes
/// on, so that all errors come at once.
final class Reader {
    var environment: Environment
    private(set) var diagnostics: [Diagnostic] = []
    /// While a triggered step is checked: the type of its event, whose fields are not known until the run.
    var triggerType: EventType?
    /// Whether the scalar being read used such a field, so that its text is only a stand-in.
    private(set) var usedStandIn: Bool = false
    /// Only the reader of the whole scenario has it.
    var readFile: ((String) throws -> [UInt8])?
    /// The steps that a trace's messages stand for.
    var tracedSteps: [YAMLNode] = []
    /// The name of the nodes being read, which keeps their draws apart from those of others.
    var subject: String = ""
    /// Whether its errors are thrown away, so that advice would be wasted.
    var isTrial: Bool = false
    /// The bytes that parameters have added so far.
    var expansion: Int = 0
    /// Whether another seed might have given something else so far, or might make a ``Deferred`` value another.
    var dependsOnSeed: Bool = false
    private var errorCount: Int = 0
    private var bindings: Bindings = Bindings()
    private var draws: Int = 0
    private var usedBindings: Bool = false

    init(_ environment: Environment = Environment()) { self.environment = environment }

    var hasErrors: Bool { errorCount > 0 }
    /// After so many errors, nothing more is read.
    var hasGivenUp: Bool { errorCount > Limit.diagnostics }

    func report(_ diagnostic: Diagnostic) {
        guard !hasGivenUp else { return }
        guard diagnostic.severity == .error else {
            if diagnostics.count - errorCount < Limit.diagnostics { diagnostics.append(diagnostic) }
            return
        }
        errorCount += 1
        let last = "there are more than \(Limit.diagnostics) errors, so reading stops here; mend the others first"
        diagnostics.append(hasGivenUp ? Diagnostic(.error, last, at: diagnostic.position) : diagnostic)
    }

    func report(_ message: String, at position: SourcePosition) { report(Diagnostic(.error, message, at: position)) }

    func fail<Value>(_ message: String, at position: SourcePosition) -> Value? {
        report(message, at: position)
        return nil
    }

    /// Reads a value that may use `$index` and the like. It is checked now with each of `samples`, and if it does use
    /// them, read again whenever it is needed.
    func late<Value>(_ samples: [Bindings], at position: SourcePosition, _ read: @escaping @Sendable (Reader) -> Value?)
        -> Deferred<Value>?
    {
        defer { bindings = Bindings() }
        var values: [Value] = []
        for sample in samples {
            (bindings, usedBindings, draws) = (sample, false, 0)
            let known = errorCount
            guard let value = read(self), errorCount == known else { return nil }
            guard usedBindings else { return Deferred(value) }
            values.append(value)
        }
        return Deferred(values[0]) { [environment, subject] bindings throws(Diagnostic) in
            let reader = Reader(environment)
            (reader.bindings, reader.subject) = (bindings, subject)
            if let value = read(reader), !reader.hasErrors { return value }
            throw reader.diagnostics.first { $0.severity == .error }
                ?? Diagnostic(.error, "this has no value", at: position)
        }
    }

    /// A scalar with its variables filled in, converted by `parse`.
    func scalar<Value>(_ node: YAMLNode?, _ parse: (String) throws(ParseError) -> Value) -> Value? {
        guard let node, !hasGivenUp else { return nil }
        guard let text = node.scalar else {
            return fail("expected a single value here; put quotes round text that has brackets", at: node.position)
        }
        guard !node.isBlank else {
            return fail("a value is missing here; add one or remove the key", at: node.position)
        }
        usedStandIn = false
        do {
            if Template.isLiteral(text) { return try parse(text) }
            let scope = Scope(variable: variable) { () throws(ParseError) in try self.chance(for: text) }
            return try parse(Template.expand(text, in: scope))
        } catch {
            return error.message.isEmpty ? nil : fail(error.message, at: node.position)
        }
    }

    /// For the use of a name whose own error has been reported.
    static var alreadyReported: ParseError { ParseError("") }

    private func variable(_ name: String) throws(ParseError) -> String {
        if let value = environment.parameters[name] {
            expansion += value.utf8.count
            guard expansion <= Limit.text.bytes else { throw hasErrors ? Self.alreadyReported : Template.tooLong }
            return value
        }
        let (value, place): (String?, String)
        switch name.prefix(while: { $0 != "." }) {
        case "index":
            (value, place) = (
                bindings.index.map(String.init),
                "a node's options, link, region, place and move, and a step's arguments; to spread a step in time, use 'over'"
            )
        case "n": (value, place) = (bindings.repetition.map(String.init), "a step's 'who' and arguments")
        case "node": (value, place) = (bindings.cause?.node, "a step with 'when'")
        case "event": (value, place) = (try eventField(String(name.dropFirst(6))), "a step with 'when'")
        default:
            guard !environment.broken.contains("$" + name) else { throw Self.alreadyReported }
            throw Self.unknownParameter(name, among: isTrial ? [] : environment.parameters.keys.sorted())
        }
        guard let value else { throw ParseError("'$\(name)' has no value here; it works in \(place)") }
        usedBindings = true
        return value
    }

    /// The same use of the same value always gets the same stream, however often it is read.
    private func chance(for text: String) throws(ParseError) -> RandomStream {
        guard bindings.index != nil || bindings.repetition != nil else {
            throw ParseError(
                "nothing is drawn here; that works in a node's options, link, region, place and move, and in a step's 'who', arguments, 'for' and 'after'"
            )
        }
        (usedBindings, dependsOnSeed, draws) = (true, true, draws + 1)
        return (bindings.random ?? environment.random.named("draws").named(subject))
            .numbered(bindings.index ?? -1).numbered(bindings.repetition ?? -1).named(text).numbered(draws)
    }

    private static func unknownParameter(_ name: String, among known: [String]) -> ParseError {
        let guess = Spelling.nearest(to: name, among: known + ["index", "node"]).map { "did you mean '$\($0)'?" }
        return ParseError(
            "unknown parameter '$\(name)'; " + (guess ?? "add it to 'params', or write '$$' for a dollar sign"))
    }

    private func eventField(_ path: String) throws(ParseError) -> String? {
        if let triggerType { _ = try Self.fieldPath(path, in: triggerType) }
        usedStandIn = triggerType != nil
        // The field's text may ask for a draw.
        dependsOnSeed = true
        return bindings.cause?.field(path)
    }
}
