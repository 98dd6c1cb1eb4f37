import Foundation
import Testing

/// tshark judges the captures.
struct WiresharkTests {
    struct Capture {
        let space: Workspace
        let run: Workspace.Report.Run

        let medium: String

        init(_ file: String, _ options: String...) throws {
            try self.init(of: file.inProject, in: Workspace(), options: options)
        }

        init(of path: String, in space: Workspace, medium: String = "capture", options: [String] = []) throws {
            (self.space, self.medium) = (space, medium)
            try space.run([Workspace.program, "run", path, "--pcap"] + options)
            run = try space.report().runs[0]
        }

        /// A field of each frame that passes the filter.
        func frames(_ filter: String, field: String = "frame.number", enabling preferences: [String] = []) throws
            -> [Substring]
        {
            let checks = preferences.flatMap { ["-o", $0 + ":TRUE"] }
            let result = try space.run(
                [
                    "tshark", "-r", "Reports/latest/\(run.scenario)/\(medium).pcap", "-Y", filter, "-T", "fields", "-e",
                    field,
                ] + checks)
            try #require(result.status == 0, "\(result.errors)")
            return result.output.split(separator: "\n")
        }

        subscript(metric: String) -> Int { Int((run.metrics[metric] ?? nil) ?? -1) }
    }

    @Test(arguments: [
        "Tests/Acceptance/eventflit-broadcast.yaml", "Tests/Acceptance/eventflit-presence.yaml",
        "Tests/Acceptance/eventflit-restart.yaml",
        "Scenarios/network-drop.yaml", "Scenarios/presence-churn.yaml", "Scenarios/queue-overflow.yaml",
        "Scenarios/server-restart.yaml", "Tests/Acceptance/databridges-overflow.yaml",
        "Scenarios/DataBridges/callee-dies.yaml", "Scenarios/DataBridges/callee-overflow.yaml",
        "Scenarios/DataBridges/device-fleet.yaml", "Scenarios/DataBridges/member-churn.yaml",
        "Scenarios/DataBridges/reconnect-storm.yaml", "Scenarios/DataBridges/token-refusal.yaml",
        "Scenarios/MigratoryData/split-brain.yaml", "Scenarios/MigratoryData/transports.yaml",
    ])
    func everyFrameIsSound(file: String) throws {
        let capture = try Capture(file)
        let sound =
            "ip.checksum.status == 1 && tcp.checksum.status == 1 && !_ws.malformed && !(_ws.expert.severity == error)"
        let lengths = try capture.frames(
            sound + " && !tcp.analysis.lost_segment && !tcp.analysis.ack_lost_segment", field: "frame.len",
            enabling: ["ip.check_checksum", "tcp.check_checksum"])
        // A capture leaves out what TLS adds.
        guard !file.hasSuffix("transports.yaml") else {
            return #expect(try lengths.count == capture.frames("frame").count)
        }
        #expect(lengths.count == capture["packets"])
        #expect(lengths.compactMap { Int($0) }.reduce(0, +) == capture["bytes"])
    }

    @Test func decodesTheUpgradeAndTheMessagesWithNoOption() throws {
        let capture = try Capture("Tests/Acceptance/eventflit-presence.yaml")
        #expect(try capture.frames("http.response.code == 101").count == 3)
        // The client's frames are masked, so this shows that tshark could unmask them too.
        let texts = try capture.frames("websocket.opcode == 1", field: "websocket.payload.text")
        #expect(
            texts.count {
                $0.hasPrefix(#"{"event":"eventflit:subscribe","data":{"channel":"presence-lobby","auth":"app-key:"#)
            } == 3)
        #expect(
            try capture.frames(#"websocket.payload.text contains "member_removed""#, field: "frame.time_epoch") == [
                "40.015000000"
            ])
    }

    @Test func seesTheRetransmissionsThatSquallCounts() throws {
        let lossy = try Capture("Tests/Acceptance/eventflit-broadcast.yaml")
        #expect(
            try lossy.frames("tcp.analysis.retransmission").count == lossy["retransmits"] && lossy["retransmits"] > 0)
        let lossless = try Capture("Tests/Acceptance/fanout.yaml", "--set", "clients=50")
        #expect(try lossless.frames("tcp.analysis.flags") == [] && lossless["packets"] > 5000)
    }

    @Test func readsTheOptionsThatLinuxSends() throws {
        let capture = try Capture("Tests/CommandTests/long-messages.yaml")
        let syns = try capture.frames("tcp.flags.syn == 1")
        #expect(
            try capture.frames("tcp.options.sack_perm && tcp.options.mss_val == 1460 && tcp.options.wscale.shift == 10")
                == syns)
        #expect(try capture.frames("!tcp.options.timestamp.tsval && tcp.flags.reset == 0") == [])
        #expect(try !capture.frames("tcp.options.sack_le > tcp.ack").isEmpty)
    }

    /// Without this preference, tshark 4.0 takes a fast retransmission within a long message for an overlap.
    @Test func putsLongMessagesTogetherDespiteLoss() throws {
        let capture = try Capture("Tests/CommandTests/long-messages.yaml")
        let preferences = ["tcp.reassemble_out_of_order"]
        #expect(try !capture.frames("tcp.analysis.fast_retransmission").isEmpty)
        #expect(try capture.frames("_ws.malformed || _ws.expert.severity == error", enabling: preferences) == [])
        let lengths = try capture.frames("websocket", field: "websocket.payload_length_ext_16", enabling: preferences)
        #expect(
            lengths.flatMap { $0.split(separator: ",") }.count == capture["delivered"] && capture["delivered"] == 100)
    }

    @Test func seesTheWindowShutAtOneNode() throws {
        let capture = try Capture("Scenarios/queue-overflow.yaml", "--pcap-at", "dashboard.0")
        #expect(Set(try capture.frames("tcp.analysis.zero_window", field: "ip.src")) == ["10.0.0.3"])
        #expect(Set(try capture.frames("tcp", field: "ip.addr")) == ["10.0.0.1,10.0.0.3", "10.0.0.3,10.0.0.1"])
    }
}
