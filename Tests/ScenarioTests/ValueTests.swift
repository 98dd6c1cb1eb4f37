import SquallCore
import SquallKit
import TestSupport
import Testing

@testable import SquallScenario

struct ValueTests {
    @Test(arguments: [
        ("250ms", 0.25), ("1.5 s", 1.5), ("2m", 120), ("1H", 3600), ("1d", 86_400), ("20us", 20e-6), ("1e3ms", 1),
    ])
    func readsTimes(text: String, seconds: Double) throws { #expect(try Dimension.time.read(text) == seconds) }

    @Test func readsOtherUnits() throws {
        #expect(try ["200B", "10KiB", "1 MB"].map(Dimension.size.read) == [200, 10_240, 1e6])
        #expect(try ["10Mbit", "1.5 mbit/s"].map(Dimension.bandwidth.read) == [1e7, 1.5e6])
        #expect(try ["50/s", "120 / m", "1/ms"].map(Dimension.rate.read) == [50, 2, 1000])
        #expect(try Dimension.share.read("7%") == 0.07)
    }

    @Test(arguments: ["1m30s", "nan", "infs", "0x10s", "1,5s", "s", "10MB"]) func refusesOtherTimes(text: String) {
        #expect(throws: ParseError.self) { try Dimension.time.read(text) }
    }

    @Test(arguments: [
        ("room-$(a % 4)", "room-3"), ("$(a + 15)s", "22s"), ("$(2 + a * (1 - -1))", "16"),
        ("$(a / 2) $(a // 2)", "3.5 3"),
        ("$(gap * 3 + 5ms)", "65ms"), ("$(gap / 10ms)", "2"), ("$($a + 1)", "8"), ("$name.x $(name)s", "bob.x bobs"),
        ("$$a costs $5", "$a costs $5"),
    ])
    func expands(text: String, expected: String) throws {
        #expect(try expand(text) { ["a": "7", "gap": "20ms", "name": "bob"][$0] ?? "" } == expected)
    }

    @Test(arguments: ["$(1 / 0)", "$(1 +)", "$(1", "$(1 2)", "$(1s + 1ms)", "$(name * 2)", "$()"])
    func refusesArithmetic(text: String) {
        #expect(throws: ParseError.self) { try expand(text) { _ in "bob" } }
    }

    @Test func scalarsAreTypedOnlyInFreeFormData() throws {
        let play = try Play(
            """
            duration: 2s
            nodes: {hub: {role: SERVER}, api: {role: backend}, app: {role: client}}
            timeline:
              - {who: app, do: Connect}
              - {who: app, do: subscribe, channel: 010}
              - {at: 1s, who: api, do: publish, channel: 010, event: no, data: {a: 1.50, b: "2", c: [true, null, no, 010], d: $n}}
            """)
        #expect(
            play.events("message").map { [$0["channel"], $0["name"], $0["data"]] } == [
                ["010", "no", #"{"a":1.50,"b":"2","c":[true,null,"no","010"],"d":0}"#]
            ])
    }
}
