import SquallCore
import SquallModel
import TestSupport
import Testing

/// How a server's cores share its work, and how busy they are said to be.
struct CapacityTests {
    /// Users who are in `news` long before 5 s. A publish makes a write for each, and one that answers the backend.
    func text(cpu: String, users: Int, _ steps: [String], expect: [String] = []) -> String {
        sketch(
            "eventflit",
            "hub: {role: server, cpu: {\(cpu)}}, api: {role: backend}, user: {role: client, count: \(users)}",
            for: "10s", ["who: user, do: connect", "who: user, do: subscribe, channel: news"] + steps, expect: expect)
    }

    func publish(_ timing: String = "at: 5s", size: String = "100B") -> String {
        "\(timing), who: api, do: publish, channel: news, event: e, size: \(size)"
    }

    /// What each check saw.
    func seen(cpu: String, users: Int, _ steps: [String], scopes: [String]) throws -> [String] {
        let checks = scopes.map { "{\($0), check: cpu.utilization <= 100%}" }
        return try outcome(of: text(cpu: cpu, users: users, steps, expect: checks)).verdicts.map(\.seen)
    }

    @Test(arguments: [1, 3, 4, 64, 1024]) func coresShareABroadcast(cores: Int) throws {
        let play = try Play(text(cpu: "cores: \(cores), per_message: 2ms, per_send: 1ms", users: 128, [publish()]))
        let expected = (0..<128).map { Interval.milliseconds(5003 + $0 / cores).seconds }
        #expect(play.failures == [] && play.events("message").map(\.time) == expected)
    }

    /// While one core handles a publish, the others must not be kept waiting for its writes.
    @Test(arguments: [2, 5, 16]) func coresAreNeverIdleWhileWorkWaits(cores: Int) throws {
        let cpu = "cores: \(cores), per_message: \(7 * cores)ms, per_send: \(cores)ms"
        let steps = [publish("at: 5s, until: 7s, every: 5ms")]
        #expect(try seen(cpu: cpu, users: 2, steps, scopes: ["between: [6s, 8s]"]) == ["cpu.utilization = 100%"])
    }

    @Test func aShortMessageDoesNotOvertakeALongOne() throws {
        let steps = [publish(size: "9kB"), publish("at: 5020ms"), publish("at: 5021ms")]
        let play = try Play(text(cpu: "cores: 8, per_byte: 10us", users: 2, steps))
        #expect(play.failures == [] && play["delivered"] == 6 && play["reordered"] == 0)
    }

    /// The server reads the message once and writes it 100 times, each with up to 400 bytes around it.
    @Test(arguments: [10, 0.25]) func bytesCostTime(nanoseconds: Double) throws {
        let play = try Play(text(cpu: "per_byte: \(nanoseconds)ns", users: 100, [publish(size: "10kB")]))
        let bytes = try #require(play["latency.max"]) / nanoseconds * 1e9 / 101
        #expect((10_000..<10_400).contains(bytes))
    }

    @Test func utilizationIsTheShareOfTheWindowThatCoresWorked() throws {
        // Ten writes take three rounds on four cores, and the last round needs two.
        let scopes = ["[5s, 6s]", "[5050ms, 5150ms]", "[5150ms, 5350ms]", "[6s, 7s]"].map { "who: hub, between: \($0)" }
        #expect(
            try seen(cpu: "cores: 4, per_send: 100ms", users: 9, [publish()], scopes: scopes)
                == ["25%", "100%", "50%", "0%"].map { "cpu.utilization = " + $0 })
    }

    @Test(arguments: [("freeze", ["25%", "75%"]), ("crash", ["25%", "0%"])])
    func aStoppedProcessIsIdle(fault: String, shares: [String]) throws {
        let steps = [publish(), "at: 5250ms, for: 750ms, who: hub, do: \(fault)", "at: 5300ms, who: user, do: crash"]
        let scopes = ["between: [5s, 6s]", "between: [6s, 7s]"]
        let seen = try seen(
            cpu: "per_send: 100ms", users: 9, steps + ["at: 5300ms, who: api, do: crash"], scopes: scopes)
        #expect(seen == shares.map { "cpu.utilization = " + $0 })
    }

    @Test func nodesCountByTheirCores() throws {
        let nodes = """
            hub: {role: server, cpu: {per_accept: 1s}}, spare: {role: server, cpu: {cores: 3, per_accept: 1s}},
              user: {role: client, options: {servers: hub}}
            """
        let checks = [
            "{who: hub, check: cpu.utilization == 10%}", "{who: spare, check: cpu.utilization == 0%}",
            "{who: hub, at: 2s, check: cpu.utilization == 50%}", "cpu.utilization == 2.5%",
        ]
        let play = try Play(sketch("eventflit", nodes, for: "10s", ["who: user, do: connect"], expect: checks))
        #expect(play.failures == [] && play["cpu.utilization"] == 0.025)
    }

    @Test func utilizationIsUnknownWithoutASimulatedCPU() throws {
        #expect(
            try seen(cpu: "per_send: 1ms", users: 1, [], scopes: ["who: [hub, api]"])[0].contains("'api' has no 'cpu'"))
        let free = try outcome(
            of: sketch("eventflit", "hub: {role: server}", for: "1s", [], expect: ["cpu.utilization < 1%"]))
        #expect(free.verdicts[0].seen.contains("no node has a 'cpu'") && free.metrics[.cpuUtilization] == nil)
    }
}
