import TestSupport

/// Plays a scenario of these nodes and steps, each step without its braces.
func play(_ nodes: String, for duration: String = "20s", _ steps: [String], expect: [String] = []) throws -> Play {
    try Play(scenario(nodes, for: duration, steps, expect: expect))
}

func scenario(_ nodes: String, for duration: String = "20s", _ steps: [String], expect: [String] = []) -> String {
    sketch("databridges", nodes, for: duration, steps, expect: expect)
}

/// The steps by which the scripted peer `x` gets a session: as a client of a router, or as a router of `app`.
enum Opening {
    static let asClient = [
        "do: request, socket: login, path: /auth, data: '{}', headers: {x-api-key: app-key}",
        "do: expect, socket: login, frame: response, keep: {pass: sessionkey}",
        "do: open, path: '/socket.io/?EIO=3&sessionkey=<pass>'",
        "do: expect, message: {subject: 'connection:success'}",
    ].map { "who: x, " + $0 }

    static let asRouter =
        ["who: app, do: connect"]
        + [
            "do: accept, socket: login, upgrade: false",
            "do: respond, socket: login, data: {secured: false, wsip: a, wsport: '1', sessionkey: k}",
            "do: accept", #"do: send, data: '0{"pingInterval":25000,"pingTimeout":20000}'"#,
            "do: send, message: {type: system, subject: 'connection:success', payload: s}",
        ].map { "who: x, " + $0 }
}
