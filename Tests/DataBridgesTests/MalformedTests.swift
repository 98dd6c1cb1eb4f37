import SquallCore
import TestSupport
import Testing

/// What is wrong on the wire gives a violation, in either direction, and never a trap.
struct MalformedTests {
    static func text(_ packet: String) -> String { "data: '\(packet)'" }
    static let nulls = String(repeating: ",null", count: 15)

    /// What the scripted peer sends, and the rule that it breaks.
    static let slips: [(sends: [String], rule: String)] =
        [
            "subject: 1", "sid: 7", "rsub: true", "fenceid: [a]", "rspend: 1", "rtrack: 'true'", "t1: 1.5", "t1: 1e3",
            "t1: 99999999999999999999", "latency: '1'",
            "globmatch: {}", "sourceid: 0", "oqueumonitorid: 7",
        ].map { (["message: {type: publish, \($0)}"], "envelope.field-types") }
        + [
            (["message: {type: null}"], "envelope.field-types"), (["message: {type: '16'}"], "envelope.field-types"),
            ([text(#"42["db",16,null,null,null,"text"\#(nulls.prefix(55))]"#)], "envelope.field-types"),
            (["message: {type: -1}"], "envelope.message-type"), (["message: {type: 21}"], "envelope.message-type"),
            ([text(#"42["db"]"#)], "envelope.length"), ([text(#"42["db",0\#(nulls.dropLast(5))]"#)], "envelope.length"),
            ([text(#"42["db",0\#(nulls)\#(nulls)]"#)], "envelope.length"),
            ([text(#"42["other",0\#(nulls)]"#)], "envelope.length"),
            ([text("42[]")], "envelope.length"), ([text("42{")], "envelope.length"),
            ([text(#"451-["db"]"#)], "packet.attachments"), ([text(#"451-["db"]"#), text("41")], "packet.attachments"),
            ([text(#"451-["db"]"#), "frame: close"], "packet.attachments"),
            (["frame: binary, hex: '04'"], "packet.attachments"),
            (
                [text(#"42["db",16,null,null,null,{"_placeholder":true,"num":0}\#(nulls.prefix(55))]"#)],
                "packet.attachments"
            ),
            ([text(#"451-["db",0\#(nulls)]"#), "frame: binary, hex: '04'"], "packet.attachments"),
            ([text(#"451-["db"]"#), "frame: binary, data: bare"], "packet.syntax"), ([text("hello")], "packet.syntax"),
            (["frame: text"], "packet.syntax"),
            (["message: {type: rpc_response, sid: '9', subject: '9', rspend: true}"], "envelope.handle"),
            (["message: {type: cf_response, sid: '', subject: x}"], "envelope.handle"),
            (["message: {type: leave, sid: '9', fenceid: a, subject: success}"], "envelope.handle"),
        ]

    static func play(asRouter: Bool, sending sends: [String]) throws -> Play {
        let nodes =
            asRouter
            ? "x: {role: peer}, app: {role: client, options: {routers: x, cf: {f: {}}, auto_reconnect: false}}"
            : "hub: {role: router}, x: {role: peer}"
        return try DataBridgesTests.play(
            nodes, (asRouter ? Opening.asRouter : Opening.asClient) + sends.map { "who: x, do: send, " + $0 })
    }

    @Test(arguments: slips.indices, [false, true]) func aSlipBreaksJustItsRule(index: Int, asRouter: Bool) throws {
        let play = try Self.play(asRouter: asRouter, sending: Self.slips[index].sends)
        #expect(play.outcome.broken == ["databridges." + Self.slips[index].rule], "\(play.failures)")
        #expect(play.outcome.rules.flatMap(\.examples).allSatisfy { $0.party.isScripted })
    }

    @Test(arguments: ["publish", "joined", "left", "rpc_call", "subscribe"]) func aRouterNamesAHandleThatWasNeverIssued(
        type: String
    ) throws {
        let play = try Self.play(
            asRouter: true, sending: ["message: {type: \(type), sid: '9', subject: success, sourceid: 'a#b#c#d#e'}"])
        #expect(play.outcome.broken == ["databridges.envelope.handle"] && play.events("message").isEmpty)
    }

    @Test(arguments: [(false, "joined"), (true, "sendmsg")]) func aSideSendsTheOthersType(asRouter: Bool, type: String)
        throws
    {
        #expect(
            try Self.play(asRouter: asRouter, sending: ["message: {type: \(type)}"]).outcome.broken == [
                "databridges.envelope.message-type"
            ])
    }

    /// Envelopes that are well typed and otherwise senseless.
    @Test(arguments: 0..<10 as Range<UInt64>, [false, true]) func nonsenseIsBlamedOnItsSender(
        seed: UInt64, asRouter: Bool
    ) throws {
        var random = RandomStream(seed: seed)
        func pick(_ choices: String) -> Substring {
            choices.split(separator: " ")[random.integer(below: choices.split(separator: " ").count)]
        }
        let sends = (0..<100).map { _ in
            """
            message: {type: \(pick("0 0 11 12 13 16 17 18 44 46 48 49 50 51 52 53 54 55 56 58 59 60 99 111 113 116 117")), \
            subject: \(pick("success f rttping rttpong '1' '' channelMemberInfo")), rsub: \(pick("null EXP x")), sid: \(pick("'0' '1' '2' '' '007'")), \
            fenceid: \(pick("a b 'prs:a' 'sys:*' 'sys:dbridges' '' '?'")), payload: \(pick("null '' x []")), rspend: \(pick("true false")), \
            rtrack: true, t1: \(pick("0 1 -999999999999999999 999999999999999999")), sourceid: \(pick("null '#' 'a####'"))}
            """
        }
        let play = try Self.play(asRouter: asRouter, sending: sends)
        let blamed = play.outcome.rules.flatMap(\.examples).filter { !$0.party.isScripted }
        #expect(play.outcome.interruption == nil && play.events("error", of: "x").isEmpty)
        #expect(blamed.map(\.message) == [])
    }
}
