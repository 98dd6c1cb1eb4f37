import SquallCore
import SquallScenario
import TestSupport
import Testing

/// One option with a value, and what that should do to a scenario.
struct OptionCase: Sendable, CustomTestStringConvertible {
    enum Effect {
        /// The run is another, and the option gets no warning.
        case changes
        /// The run is the same, and the option gets a warning.
        case idle
        /// The option gets a warning, though its value may show in the run.
        case warned
        case refused
    }

    let effect: Effect
    /// As in `hub.webhooks = true`.
    let option: String
    /// What both runs have: further options written likewise, and parts of a scenario in YAML.
    fileprivate(set) var given: [String]

    init(_ effect: Effect, _ option: String, _ given: String...) {
        self.effect = effect
        self.option = option
        self.given = given
    }

    var testDescription: String { "\(effect) \(option)" }
    /// The node, and then the keys down to the value.
    var path: [String] { Self.path(of: option) }

    func scenario(withOption: Bool) throws -> Scenario {
        let parts = (given + (withOption ? [option] : [])).map(Self.yaml)
        let names = parts.indices.map { "\($0).yaml" }
        return try load("include: [\(names.joined(separator: ", "))]", files: Dictionary(zip(names, parts)) { $1 })
    }

    private static func path(of option: String) -> [String] {
        option.prefix { $0 != " " }.split(separator: ".").map(String.init)
    }

    private static func yaml(_ part: String) -> String {
        guard case let sides = part.split(separator: " = "), sides.count == 2 else { return part }
        let path = path(of: part)
        return (["nodes", path[0], "options"] + path.dropFirst()).reversed().reduce(String(sides[1])) {
            "{\($1): \($0)}"
        }
    }
}

extension [OptionCase] {
    func appending(_ others: [OptionCase]) -> [OptionCase] { self + others }

    /// The same cases, each with this part of a scenario under its own.
    func on(_ base: String) -> [OptionCase] {
        map { original in
            var copy = original
            copy.given.insert(base, at: 0)
            return copy
        }
    }
}

extension OptionCase {
    /// Several dial the node at once while it is frozen, which fills a short accept queue.
    static func frozen(_ node: String, from start: String = "0s") -> String {
        "timeline: [{at: \(start), who: \(node), do: freeze, for: 2s}]"
    }

    /// A page that is not on loopback asks the node whether it may call.
    static func allowedOrigins(of node: String) -> [OptionCase] {
        let preflight = """
            nodes: {page: {role: peer}}
            timeline:
              - {at: 5s, who: page, do: request, to: \(node), method: OPTIONS, path: /,
                 headers: {Origin: "https://app.example", Access-Control-Request-Method: POST}}
            """
        return [
            OptionCase(.changes, #"\#(node).allowed_origins = "https://app.example""#, preflight),
            OptionCase(.refused, "\(node).allowed_origins = app.example"),
        ]
    }

    static func crashed(_ node: String, at start: String, for time: String) -> String {
        "timeline: [{at: \(start), who: \(node), do: crash, for: \(time)}]"
    }
}
