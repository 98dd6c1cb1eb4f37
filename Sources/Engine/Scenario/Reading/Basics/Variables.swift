import SquallCore
import SquallModel

/// Gives `$name` and random draws their values, and notes what the scalars that were read depend on.
struct Variables {
    static let builtIn: [String] = ["index", "n", "node", "event"]

    /// The name of the nodes being read, which keeps their draws apart from those of others.
    var subject: String = ""
    /// While a triggered step is checked: the type of its event, whose fields are not known until the run.
    var triggerType: EventType?
    /// The bytes that parameters have added so far.
    var expansion: Int = 0
    /// Whether another seed might have given something else so far, or might make a ``Deferred`` value another.
    var dependsOnSeed: Bool = false
    /// Whether the scalar being read used a field of the trigger's event, so that its text is only a stand-in.
    private(set) var usedStandIn: Bool = false
    /// Whether anything has used the bindings since they were given.
    private(set) var usedBindings: Bool = false
    private var bindings: Bindings = Bindings()
    private var draws: Int = 0

    mutating func bind(_ bindings: Bindings) {
        self.bindings = bindings
        usedBindings = false
        draws = 0
    }

    mutating func beginScalar() { usedStandIn = false }

    mutating func value(of name: String, in environment: Environment, after log: DiagnosticLog) throws(ParseError)
        -> String
    {
        if let value = environment.parameters[name] {
            expansion += value.utf8.count
            guard expansion <= Limit.text.bytes else {
                throw log.hasErrors ? ParseError.alreadyReported : Template.tooLong
            }
            return value
        }
        let value: String?
        let place: String
        switch name.prefix(while: { $0 != "." }) {
        case "index":
            value = bindings.index.map(String.init)
            place =
                "a node's options, link, region, place and move, and a step's arguments; to spread a step in time, use 'over'"
        case "n":
            value = bindings.repetition.map(String.init)
            place = "a step's 'who' and arguments"
        case "node":
            value = bindings.cause?.node
            place = "a step with 'when'"
        case "event":
            value = try eventField(String(name.dropFirst(6)))
            place = "a step with 'when'"
        default:
            guard !environment.broken.contains("$" + name) else { throw ParseError.alreadyReported }
            throw Self.unknownParameter(name, among: log.isTrial ? [] : environment.parameters.keys.sorted())
        }
        guard let value else { throw ParseError("'$\(name)' has no value here; it works in \(place)") }
        usedBindings = true
        return value
    }

    /// The same use of the same value always gets the same stream, however often it is read.
    mutating func chance(for text: String, from random: RandomStream) throws(ParseError) -> RandomStream {
        guard bindings.index != nil || bindings.repetition != nil else {
            throw ParseError(
                "nothing is drawn here; that works in a node's options, link, region, place and move, and in a step's 'who', arguments, 'for' and 'after'"
            )
        }
        usedBindings = true
        dependsOnSeed = true
        draws += 1
        return (bindings.random ?? random.named("draws").named(subject))
            .numbered(bindings.index ?? -1).numbered(bindings.repetition ?? -1).named(text).numbered(draws)
    }

    private static func unknownParameter(_ name: String, among known: [String]) -> ParseError {
        let guess = Spelling.nearest(to: name, among: known + ["index", "node"]).map { "did you mean '$\($0)'?" }
        return ParseError(
            "unknown parameter '$\(name)'; " + (guess ?? "add it to 'params', or write '$$' for a dollar sign"))
    }

    private mutating func eventField(_ path: String) throws(ParseError) -> String? {
        if let triggerType { _ = try PatternReader.fieldPath(path, in: triggerType) }
        usedStandIn = triggerType != nil
        return bindings.cause?.field(path)
    }
}
