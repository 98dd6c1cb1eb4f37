import TestSupport
import Testing

struct SecurityTests {
    let secure = "at: 1s, who: p.0, do: establish_secure_connection, to: p.1"

    @Test func bothEndsHaveOneFingerprintThatNobodyElseHas() throws {
        let play = try play(
            line(3, spacing: 1),
            [
                start, secure, "at: 1s, who: p.2, do: establish_secure_connection, to: p.1",
                "who: p.0, do: fingerprint, to: p.1",
                "at: 2s, who: p.0, do: fingerprint, to: p.1",
            ]
                + [
                    "u0, fingerprint: $event.data.scannable", "u0, fingerprint: $event.data.displayable",
                    "u2, fingerprint: $event.data.scannable",
                ].map {
                    "when: {who: p.0, event: reply, nth: 2}, who: p.1, do: is_fingerprint_valid, user: " + $0
                })
        #expect(play.replies("p.0")[0] == "null" && play.replies("p.1") == ["true", "true", "false"])
        #expect(play.replies("p.0")[1].contains(/"displayable":"(\d{5} ){11}\d{5}"/))
    }

    @Test func offersThatCrossMakeOneConnection() throws {
        let play = try play(
            line(2), world: "radio: ble",
            [start] + [5, 8].map { "at: \($0)s, who: p, do: establish_secure_connection, to: p" },
            expect: ["{who: p, event: did_establish_secure_connection, count: 1}"])
        #expect(play.codes("p.0") == ["connectionIsAlreadySecure"])
    }

    @Test func itNeedsALinkThatLasts() throws {
        let play = try play(
            line(2),
            [
                "who: p.0, do: start", "who: p.0, do: establish_secure_connection, to: p.1", "who: p.1, do: start",
                "at: 500ms, who: p.1, do: freeze", secure, "at: 2s, who: p.1, do: crash",
            ])
        #expect(play.codes("p.0") == ["peerIsNotConnected", "inconsistentConnection"])
    }

    @Test(arguments: [false, true]) func aCarrierCannotReadWhatIsSealed(isSecure: Bool) throws {
        let text = scenario(
            line(3, spacing: 1),
            [
                start, "at: 2s, who: p.0, do: partition, from: p.1",
                "at: 3s, who: p.0, do: send, to: p.1, data: a secret",
            ] + (isSecure ? [secure] : []),
            expect: ["{who: p.1, event: message, where: {hops: 2}, field: data, sequence: [a secret]}"])
        let plan = try #require(try load(text).plan)
        #expect(plan.outcome.passed && plan.bytesSent.contains("a secret") != isSecure)
    }

    @Test func aDestroyedKeyOpensNothingUntilAnotherIsAgreed() throws {
        let send = "who: p.0, do: send, mode: p2p, to: p.1, size: 9B"
        let play = try play(
            line(2),
            [
                start, secure, "at: 2s, who: p.1, do: destroy_session", "at: 3s, who: p.1, do: start",
                "at: 4s, " + send,
                "at: 5s, who: p.1, do: establish_secure_connection, to: p.0", "at: 6s, " + send,
            ], expect: ["delivered == 1", "published.acked == 1"])
        #expect(play.refusals("p.0") == ["sending_message encryptionError"])
    }
}
