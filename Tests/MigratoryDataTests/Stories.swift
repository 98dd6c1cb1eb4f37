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
    sketch("migratorydata", nodes, for: duration, steps, expect: expect)
}

func hub(_ count: Int = 1, _ options: String = "") -> String {
    "hub: {role: server, count: \(count), link: lan, options: {delivery: guaranteed, subject_groups: 3, \(options)}}, "
}

func client(_ name: String, _ options: String = "") -> String {
    "\(name): {role: client, link: {latency: 10ms}, options: {\(options)}}, "
}

extension Play {
    /// The node's statuses, each with its info, or just those whose code starts so.
    func statuses(_ node: String, _ prefix: String = "") -> [String] {
        events("status", of: node).map { "\($0["code"]) \($0["info"])" }.filter { $0.hasPrefix(prefix) }
    }

    func messages(_ node: String) -> [String] { events("message", of: node).map { "\($0["type"]) \($0["data"])" } }

    /// How long each of the node's waits before a retry was.
    func waits(_ node: String) -> [Double] {
        zip(times(node, "reconnecting"), events("state", of: node, where: ["from": "reconnecting"])).map {
            $1.time - $0
        }
    }
}
