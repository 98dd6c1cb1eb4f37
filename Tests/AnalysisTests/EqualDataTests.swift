import SquallCore
import SquallKit
import TestSupport
import Testing

@testable import SquallAnalysis

struct EqualDataTests {
    @Test(arguments: RandomScenario.publishingProtocols, 0..<12 as Range<UInt64>)
    func equalDataGivesTheFiguresOfUniqueData(_ name: String, seed: UInt64) throws {
        #expect(try RandomScenario.differencesOfEqualData(name, seed: seed) == [])
    }

    @Test(arguments: ["size: 1B", "data: tick", "data: ''", "data: '200 OK '"]) func lostMessagesSkewNoLatency(
        _ payload: String
    ) throws {
        let steps = [
            "who: app, do: connect", "who: app, do: subscribe, channel: a",
            "at: 3s, every: 100ms, times: 300, who: api, do: publish, channel: a, event: e, \(payload)",
            "at: 10s, for: 3s, who: app, do: offline, noticed: true",
        ]
        let nodes = "hub: {role: server}, api: {role: backend}, app: {role: client, link: {latency: 300ms}}"
        let run = try Play(sketch("eventflit", nodes, for: "40s", steps, expect: ["missed > 30", "reordered == 0"]))
        #expect(run.failures == [] && run["latency.max"] == 0.3 && run["latency.mean"] == 0.3)
    }

    @Test func aSocketThatIsLeftOutIsOwedNothing() throws {
        let steps = [
            "who: app, do: connect", "who: app, do: subscribe, channel: a",
            "when: {who: app.0, event: connection_established}, after: 1s, who: api, do: publish, channel: a, event: e, "
                + "data: x, socket_id: $event.socket_id",
        ]
        let nodes = "hub: {role: server}, api: {role: backend}, app: {role: client, count: 2}"
        let run = try Play(sketch("eventflit", nodes, for: "5s", steps, expect: []))
        #expect(run["delivered"] == 1 && run["missed"] == 0)
    }

    @Test func theIDOfAnEarlierSocketLeavesNobodyOut() throws {
        let steps = [
            "who: app, do: connect", "who: app, do: subscribe, channel: a", "at: 1s, who: app, do: reset",
            "at: 2s, who: app, do: offline",
            "when: {who: app, event: connection_established, nth: 1}, after: 3s, who: api, do: publish, channel: a, event: e, "
                + "data: x, socket_id: $event.socket_id",
        ]
        let nodes = "hub: {role: server}, api: {role: backend}, app: {role: client}"
        #expect(try Play(sketch("eventflit", nodes, for: "5s", steps, expect: []))["missed"] == 1)
    }

    /// As through a real server, where nothing says which of the equal messages arrives.
    @Test func aGuessThatCanNeverBeCheckedStaysInDoubt() {
        let book = LedgerTests.Book()
        book.subscribe()
        book.publish("same", "same")
        _ = book.deliver("same")
        #expect(book.ledger.receiverOfGuesses(among: nil) == book.reader.node)
        _ = book.deliver("same")
        #expect(book.ledger.receiverOfGuesses(among: nil) == nil)

        book.publish("same", "same")
        _ = book.deliver("same")
        _ = book.ledger.settle(Ticket(3), of: App(node: NodeID(1)), accepted: true, at: .start)
        book.ledger.greet(book.reader, at: Instant(.seconds(9)))
        book.publish("same")
        _ = book.deliver("same")
        #expect(book.missed == [3] && book.ledger.receiverOfGuesses(among: nil) == book.reader.node)
    }

    @Test(arguments: [
        ("17      ", "17"), (#"{"a": 1, "b": [2.0, "\u00e9/"]}"#, #"{"b":[2,"é\/"],"a":1}"#), ("hello", #""hello""#),
        (#"{"a":1}"#, #""{\"a\":1}""#),
    ])
    func twoSpellingsOfJSONAreOneMessage(_ sent: String, _ received: String) {
        #expect(Fingerprint(meaningOf: Bytes(sent)) == Fingerprint(meaningOf: Bytes(received)))
    }

    @Test func otherValuesAreOtherMessages() {
        let texts = [
            "1", "2", "[1,2]", "[2,1]", #"{"a":1}"#, #"{"a":2}"#, #"{"b":1}"#, #"["1"]"#, "[1]", "null", "a", "a ",
        ]
        #expect(Set(texts.map { Fingerprint(meaningOf: Bytes($0)) }).count == texts.count)
    }
}
