import SquallCore
import SquallKit
import SquallModel
import SquallScenario
import TestSupport

/// A protocol's server and one client, in a short run. Either can give way to a scripted peer.
struct Pairing: Sendable {
    struct Unsound: Error {
        let messages: [String]
    }

    static let all: [Pairing] = [
        Pairing(
            name: "eventflit", server: "role: server, options: {dialect: pusher}",
            client: "role: client, options: {servers: hub, auth_method: inline, user_id: ann}",
            steps: [
                "do: connect", "do: sign_in", "do: subscribe, channel: presence-a",
                "at: 1s, do: publish, channel: presence-a, event: client-a, data: x",
            ]),
        Pairing(
            name: "databridges", server: "role: router", client: "role: client, options: {routers: hub}",
            steps: [
                "do: connect", "do: subscribe, channel: 'prs:a'",
                "at: 1s, do: publish, channel: 'prs:a', event: a, data: x", "at: 1s, do: rttping",
            ]),
        Pairing(
            name: "migratorydata", server: "role: server", client: "role: client, options: {servers: hub}",
            steps: [
                "do: connect", "do: subscribe, subject: /a, history: 2",
                "at: 1s, do: publish, subject: /a, size: 99B, compressed: true",
            ]),
        Pairing(
            name: "convertigo",
            server:
                "role: server, options: {sequences: {login: {login_as: user}}, databases: {d: {documents: {count: 1}}, e: {access: open}}}",
            client: "role: client, options: {server: hub, default_database: d, log_remote: false}",
            steps: [
                "do: call, requestable: 'fs://.post', params: {_id: a}",
                "do: call, requestable: .login, params: {user: ann}, then: {requestable: 'fs://.sync'}",
            ]),
    ]

    let name: String
    let server: String
    let client: String
    /// The client's.
    let steps: [String]

    var whole: Plan { get throws { try plan(hub: server, app: client, steps.map { "who: app, " + $0 }) } }

    /// The client's side of each connection is these bytes.
    func plan(dialling connections: [Bytes]) throws -> Plan {
        try plan(hub: server, app: "role: peer", script(of: "app", "open", connections))
    }

    /// The server's side of each connection is these bytes.
    func plan(answering connections: [Bytes]) throws -> Plan {
        try plan(
            hub: "role: peer", app: client,
            steps.map { "who: app, " + $0 } + script(of: "hub", "accept, upgrade: false", connections))
    }

    /// It writes a little at a time, so that answers can come in between.
    private func script(of node: String, _ opening: String, _ connections: [Bytes]) -> [String] {
        connections.filter { !$0.isEmpty }.enumerated().flatMap { number, bytes in
            let hex = bytes.map { String(0x100 + Int($0), radix: 16).dropFirst() }.joined()
            return [
                opening + ", answers: false", "send, frame: raw, chop: 64B, gap: 5ms, hex: '\(hex)'",
                "wait, time: 400ms",
            ].map {
                "who: \(node), do: \($0)" + ($0.hasPrefix("wait") ? "" : ", socket: s\(number)")
            }
        }
    }

    private func plan(hub: String, app: String, _ steps: [String]) throws -> Plan {
        let scenario = try load(sketch(name, "hub: {\(hub)}, app: {\(app)}", for: "4s", steps, expect: []))
        guard let plan = scenario.plan else { throw Unsound(messages: scenario.diagnostics.map(\.message)) }
        return plan
    }
}
