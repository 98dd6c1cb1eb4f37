import Foundation
import Testing

/// tshark says what is in the frames that a story names.
struct StoryTests {
    let space: Workspace

    init() throws { space = try Workspace() }

    func frames(in story: String, saying words: String) -> [String] {
        story.split(separator: "\n").filter { $0.contains(words) }.compactMap {
            $0.firstMatch(of: /#(\d+)/).map { String($0.1) }
        }
    }

    func frames(of capture: String, _ filter: String) throws -> [String] {
        try space.run(["tshark", "-r", "Reports/latest/" + capture, "-Y", filter, "-T", "fields", "-e", "frame.number"])
            .output
            .split(separator: "\n").map(String.init)
    }

    @Test func aMessageIsFollowedThroughMaskingAndRetransmission() throws {
        try space.write(
            """
            protocol: eventflit
            duration: 10s
            nodes: {hub: {role: server}, api: {role: backend}, app: {role: client, count: 2, link: {latency: 10ms}}}
            timeline:
              - {who: app, do: connect}
              - {who: app, do: subscribe, channel: private-a}
              - {at: 1s, every: 1s, times: 3, who: app.0, do: publish, channel: private-a, event: client-e, data: goal $n}
              - {at: 1900ms, who: app.1, do: offline, for: 200ms}
            """, to: "s.yaml")
        let story = try space.squall("story", "s.yaml", "--message", "goal 1").output
        let sent = try frames(of: "s/capture.pcap", #"websocket.payload.text contains "goal 1""#)
        #expect(sent.count == 2 && frames(in: story, saying: " text ") == sent)
        #expect(
            try frames(in: story, saying: "repeats #\(sent[1])")
                == frames(of: "s/capture.pcap", #"tcp.analysis.retransmission"#))
        #expect(
            story.contains("FAULT offline") && story.contains(/app.1 +message .*data=goal 1/)
                && !story.contains("goal 2"))
        #expect(
            try space.squall("story", "s.yaml", "--message", "miss").output.hasPrefix(
                "No message or event holds 'miss'."))
    }

    @Test func aMeshMessageHasItsFramesInTheRadioCapture() throws {
        try space.write(
            """
            protocol: bridgefy
            duration: 20s
            world: {radio: ble}
            nodes: {phone: {role: phone, count: 2, place: {line: 10}}}
            timeline: [{who: phone, do: start}, {at: 15s, who: phone.0, do: send, data: hello}]
            """, to: "s.yaml")
        let named = frames(in: try space.squall("story", "s.yaml", "--message", "hello").output, saying: "radio")
        #expect(try !named.isEmpty && named == frames(of: "s/radio.pcap", #"frame contains "hello""#))
    }

    @Test func byDefaultItEndsInTheViolation() throws {
        let result = try space.squall(
            "story", "Scenarios/FieldReports/double-subscribe.yaml".inProject, "--set", "defect=double_subscribe")
        let lines = result.output.split(separator: "\n").filter { !$0.hasPrefix("Wrote") }
        #expect(result.status == 1 && lines.last?.contains("breaks eventflit.client.subscribes-once") == true)
        let subscribes = try frames(
            of: "double-subscribe/capture.pcap", #"websocket.payload.text contains "eventflit:subscribe""#)
        #expect(frames(in: result.output, saying: "eventflit:subscribe").suffix(2) == subscribes.suffix(2))
    }

    @Test func aFailedExpectationEndsAStoryThatHeartbeatsDoNotFill() throws {
        try space.write(
            """
            protocol: eventflit
            duration: 1h
            nodes: {hub: {role: server}, app: {role: client}}
            timeline: [{who: app, do: connect}, {at: 5s, who: app, do: partition, from: hub, for: 1s}]
            expect: [connected == 2]
            """, to: "s.yaml")
        let story = try space.squall("story", "s.yaml").output
        #expect(
            story.contains("FAULT partition from hub") && story.contains("heal")
                && story.contains("expected connected == 2"))
        #expect(
            frames(in: story, saying: "app > hub  ping").count == 1 && story.contains("connection_established"),
            "\(story)")
    }
}
