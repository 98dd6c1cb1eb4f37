import TestSupport
import Testing

/// Plays a scenario of these nodes and steps, which must keep to every rule.
func play(
    _ nodes: String, for duration: String = "20s", _ steps: [String], expect: [String] = [],
    at location: SourceLocation = #_sourceLocation
) throws -> Play {
    let play = try Play(scenario(nodes, for: duration, steps, expect: expect))
    #expect(play.failures == [], sourceLocation: location)
    return play
}

func scenario(_ nodes: String, for duration: String = "20s", _ steps: [String], expect: [String] = []) -> String {
    sketch("convertigo", nodes, for: duration, steps, expect: expect)
}

func hub(_ options: String = "databases: {db: {access: open}}") -> String {
    "hub: {role: server, options: {\(options)}}, "
}

func client(_ name: String = "app", _ options: String = "") -> String {
    "\(name): {role: client, link: {latency: 10ms}, options: {\(options)}}, "
}

/// A step without its time. A verb without a dot goes to the local database `db`.
func call(_ requestable: String, _ params: String = "", by who: String = "app", _ more: String = "") -> String {
    let name = requestable.contains(".") ? requestable : "fs://db." + requestable
    return "who: \(who), do: call, requestable: \"\(name)\", params: {\(params)}, \(more)"
}

/// The steps a second apart, from 1 s.
func inTurn(_ steps: String...) -> [String] { steps.enumerated().map { "at: \($0 + 1)s, \($1)" } }

extension Play {
    /// The data of each reply and the code of each error, in order.
    func results(_ node: String = "app") -> [String] {
        (events("reply", of: node).map { ($0.time, $0["data"]) }
            + events("error", of: node).map { ($0.time, $0["code"]) })
            .sorted { $0.0 < $1.0 }.map(\.1)
    }

    /// The same, with `*` for the hash of each revision.
    func answers(_ node: String = "app") -> [String] { results(node).map { $0.replacing(/[0-9a-f]{32}/, with: "*") } }

    /// Each document's last leaves on the node.
    func leaves(_ node: String) -> [String: String] {
        Dictionary(events("stored", of: node).map { ($0["id"], $0["leaves"]) }) { $1 }
    }
}
