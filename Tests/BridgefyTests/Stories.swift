import TestSupport
import Testing

/// Plays a scenario of these nodes and steps, which must keep to every rule.
func play(
    _ nodes: String, world: String = "radio: ideal", for duration: String = "1m", _ steps: [String],
    expect: [String] = [],
    at location: SourceLocation = #_sourceLocation
) throws -> Play {
    let play = try Play(scenario(nodes, world: world, for: duration, steps, expect: expect))
    #expect(play.failures == [], sourceLocation: location)
    return play
}

func scenario(
    _ nodes: String, world: String = "radio: ideal", for duration: String = "1m", _ steps: [String],
    expect: [String] = []
) -> String {
    sketch("bridgefy", nodes, for: duration, steps, expect: expect) + "\nworld: {\(world)}"
}

/// Phones p.0, p.1 and so on, whose users are u0, u1 and so on. At the default spacing each reaches only the next.
func line(_ count: Int, _ options: String = "", spacing: Int = 20, defect: String = "none") -> String {
    "p: {role: phone, count: \(count), place: {line: \(spacing)}, defects: [\(defect)], options: {user_id: u$index, \(options)}}, "
}

let start = "who: p, do: start"
let broadcast = "at: 10s, who: p.0, do: send, data: hello"

extension Play {
    /// The node's events that tell of a failure, each with its code.
    func refusals(_ node: String) -> [String] {
        let names = [
            "did_fail_to_start", "did_fail_to_stop", "did_fail_to_destroy_session", "did_fail_sending_message",
            "did_fail_to_establish_secure_connection",
        ]
        return names.flatMap { name in events(name, of: node).map { "\(name.dropFirst(9)) \($0["code"])" } }
    }

    func replies(_ node: String) -> [String] { events("reply", of: node).map { $0["data"] } }
}
