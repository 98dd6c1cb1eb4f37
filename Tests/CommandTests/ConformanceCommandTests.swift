import Foundation
import Testing

/// Rules, known failures, `explain` and the usage of `serve`. Tests/Interop has the runs with real sockets.
struct ConformanceCommandTests {
    let space: Workspace
    let report = "Scenarios/FieldReports/double-subscribe.yaml".inProject
    let rule = "eventflit.client.subscribes-once"

    init() throws { space = try Workspace() }

    @Test func aViolationIsShownWithItsWireAndReported() throws {
        let result = try space.squall("run", report, "--set", "defect=double_subscribe", "--rules")
        #expect(result.status == 1 && result.output.contains("broken: \(rule): The client must ask for a channel once"))
        #expect(result.output.contains("at 10.1s, app asked for 'news' again\n"))
        #expect(
            result.output.contains(#"    10.1s app: text {"event":"eventflit:subscribe","data":{"channel":"news"}}"#))
        #expect(result.output.contains(/eventflit.presence.roster +must +not exercised\n/))
        #expect(try space.report().runs[0].failures.compactMap(\.rule) == [rule])

        let query = "count(//testcase[@name='\(rule)']/failure) + count(//testcase[@name='eventflit.presence.roster'])"
        #expect(try space.run(["xmllint", "--xpath", query, "Reports/latest/junit.xml"]).output.hasPrefix("1"))
    }

    @Test(
        arguments: [
            ("eventflit.client.subscribes-once", "double_subscribe", 0),
            ("\u{feff}# why\r\n  double-subscribe # too\r\n", "double_subscribe", 0),
            ("eventflit.connect.greeting", "double_subscribe", 1), ("eventflit.client.subscribes-once", "none", 1),
            ("double-subscribe", "none", 1), ("eventflit.presence.roster\nanother-scenario", "none", 0),
            ("eventflit.client.subscribe-once", "none", 2),
        ] as [(String, String, Int32)])
    func aKnownFailurePassesWhileItLasts(list: String, defect: String, status: Int32) throws {
        try space.write(list, to: "known.txt")
        let result = try space.squall("run", report, "--set", "defect=" + defect, "--known-failures", "known.txt")
        #expect(result.status == status, "\(result.output)\(result.errors)")
        #expect(
            result.output.contains("passes now") == (status == 1 && (defect == "none" || list.contains("greeting"))))
    }

    @Test(arguments: [
        ("", "eventflit.gateway"), ("eventflit", "max_reconnect_gap"), ("client", "append_roster"),
        ("rules", "websocket.close.last"),
        ("eventflit.presence.one-join-per-user", "presence_per_socket"), ("send_buffer", "default 1MiB"),
        ("expect", "within"),
        ("defects", "eventflit.client.fresh-signature"),
    ])
    func explains(topic: String, expected: String) throws {
        let result = try space.run([Workspace.program, "explain"] + (topic.isEmpty ? [] : [topic]))
        #expect(result.status == 0 && result.output.contains(expected))
    }

    @Test(arguments: [
        ("explain clent", "did you mean 'client'?"), ("serve s.yaml", "--listen hub=6001"),
        ("serve s.yaml --listen hub", "takes NODE=[HOST:]PORT"),
        ("serve s.yaml --listen hub=70000", "takes NODE=[HOST:]PORT"),
        ("serve s.yaml --listen hb=0", "did you mean 'hub'?"), ("serve s.yaml --listen app=0", "'app' is a client"),
        ("serve s.yaml --listen hub=0 --tls-cert c.pem", "give both"),
        ("serve s.yaml --listen hub=0 --tls-cert c.pem --tls-key k.pem", "'c.pem': No such file"),
        ("serve s.yaml --listen hub=0 --tls-cert s.yaml --tls-key s.yaml", "cannot use the TLS certificate"),
        ("run s.yaml --target hub=6001", "takes NODE=HOST:PORT"), ("run s.yaml --tls", "add --target"),
    ])
    func badUsageIsNamed(command: String, message: String) throws {
        try space.write(
            "protocol: eventflit\nduration: 1s\nnodes: {hub: {role: server}, app: {role: client}}", to: "s.yaml")
        let result = try space.run([Workspace.program] + command.components(separatedBy: " "))
        #expect(result.status == 2 && result.errors.contains(message), "\(result.errors)")
    }
}
