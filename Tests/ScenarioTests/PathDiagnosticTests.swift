import SquallCore
import TestSupport
import Testing

/// Mistakes with proxies, backplanes, networks and link traces.
struct PathDiagnosticTests {
    /// The line that is given is the fifth.
    static func diagnostics(_ line: String, trace: String = "1\n", networks: String = "{}") throws -> [String] {
        let text = """
            protocol: eventflit
            duration: 10s
            nodes:
              hub: {role: server}
            \(line)
            networks: \(networks)
            """
        return try load(text, files: ["t": trace]).diagnostics.map {
            "\($0.position.file):\($0.position.line) \($0.severity): \($0.message)"
        }
    }

    @Test(arguments: [
        ("  a: {role: proxy, options: {servers: a}}", "5 error: 'a' names itself"),
        ("  a: {role: proxy, count: 2, options: {standby: a.1}}", "5 error: 'a.1' names itself"),
        (
            "  a: {role: proxy, options: {servers: b}}\n  b: {role: proxy, options: {servers: [hub, a]}}",
            "6 error: these proxies form a circle, a -> b -> a"
        ),
        ("  a: {role: proxy, options: {servers: b}}\n  b: {role: client}", "5 error: 'b' is not a server"),
        (
            "  a: {role: client, options: {backends: b}}\n  b: {role: proxy}",
            "5 error: 'b' leads to 'hub', which is not a backend"
        ),
        ("  a: {role: server, options: {backplane: hub}}", "5 error: 'hub' is not a backplane"),
        (
            "  a: {role: server, count: 2, options: {backplane: b, key: k$index}}\n  b: {role: backplane}",
            "5 error: 'a.1' and 'a.0' share 'b' but differ in key or app_id"
        ),
        ("  a: {role: client, network: office}", "5 error: unknown network 'office'"),
        ("  a: {role: client, link: {bandwidth: 1Mbit, trace: t}}", "5 error: 'bandwidth' cannot go with 'trace'"),
        ("  a: {role: client, link: {down: {trace: none}}}", "5 error: cannot read 'none'"),
        ("timeline: [{who: hub, do: handover, for: 1s}]", "5 error: 'for' cannot go with handover"),
        (
            "  a: {role: proxy, options: {servers: hub}}\n  b: {role: server}\ntimeline: [{who: a, do: drain, server: b}]",
            "7 error: 'server' is not among this proxy's servers"
        ),
        ("  a: {role: proxy}\n  b: {role: client}", "5 warning: no node names the proxy 'a'"),
        ("  a: {role: backplane}", "5 warning: no server names 'a'"),
    ])
    func aMistakeIsNamedWithItsLine(line: String, start: String) throws {
        let found = try Self.diagnostics(line)
        #expect(found.count == 1 && found[0].hasPrefix("test.yaml:" + start), "\(found)")
    }

    @Test(arguments: [
        ("  a: {role: client, network: ofice}", "{office: {}}", "5 error: unknown network 'ofice'"),
        ("  a: {role: client}", "{hub: {}}", "6 error: 'hub' already names nodes"),
        ("  a: {role: client}", "{office: {}}", "6 warning: no node is in the network 'office'"),
        ("  a: {role: client, network: n}", "{n: {nat: {on_expiry: reset}}}", "6 error: a NAT needs 'idle_timeout'"),
        ("timeline: [{who: n, do: crash}]", "{n: {}}", "5 error: 'n' is a network and cannot 'crash'"),
        (
            "  a: {role: client, network: n}\nexpect: [{who: n, check: missed == 0}]", "{n: {}}",
            "6 error: 'n' is a network, which has only"
        ),
        ("timeline: [{who: n, do: reset}]", "{n: {}}", "5 error: 'n' has no 'nat'"),
        ("  a: {role: server, network: n}", "{n: {nat: {idle_timeout: 1m}}}", "5 warning: 'network' has a NAT"),
    ])
    func soIsOneWithANetwork(line: String, networks: String, start: String) throws {
        let found = try Self.diagnostics(line, networks: networks)
        #expect(found.count == 1 && found[0].hasPrefix("test.yaml:" + start), "\(found)")
    }

    @Test func aNetworkMayHoldOnlyTheLastMembersOfALargeGroup() throws {
        let line = "  a: {role: client, count: 3000, network: n$(index // 2000)}"
        #expect(try Self.diagnostics(line, networks: "{n0: {}, n1: {}}") == [])
    }

    @Test(arguments: [
        ("", "1 error: this trace is empty"), ("# nothing\n\n", "1 error: this trace is empty"),
        ("1\n5\n3\n4\n", "3 error: 3 comes after 5"), ("0\n0\n", "2 error: a trace repeats after its last time"),
        ("1\n2.5\n", "2 error: '2.5' is not a whole number of milliseconds"),
        ("1 1500\n", "1 error: '1500' is one field too many"),
    ])
    func soIsOneInATrace(trace: String, start: String) throws {
        let found = try Self.diagnostics("  a: {role: client, link: {up: {trace: t}}}", trace: trace)
        #expect(found.count == 1 && found[0].hasPrefix("t:" + start), "\(found)")
    }
}
