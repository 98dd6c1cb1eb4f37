import TestSupport
import Testing

struct EntitlementTests {
    let steps = [
        "do: connect", "do: subscribe, subject: [/news/uk, /news]", "at: 1s, do: publish, subject: /chat, data: x",
    ].map { "who: app, " + $0 }
    static let rules = "entitlement: rules, entitlement_rules: {ann: {sub: '/news/*'}, bob: {all: [/news, /chat]}}"

    @Test(arguments: [
        ("entitlement: none", "", "OK ALLOW ALLOW OK"),
        ("entitlement: basic, entitlement_allow_token: t", "entitlement_token: t", "OK ALLOW ALLOW OK"),
        ("entitlement: basic, entitlement_allow_token: t", "entitlement_token: u", "OK ALLOW ALLOW DENIED"),
        ("entitlement: basic", "", "OK ALLOW ALLOW DENIED"),
        (rules, "entitlement_token: ann", "OK ALLOW DENY DENIED"),
        (rules, "entitlement_token: bob", "OK DENY ALLOW OK"),
        (rules, "entitlement_token: eve", "DENY FAILED"),
        ("entitlement: jwt", "jwt: {sub: /news, pub: '/*'}", "OK DENY ALLOW OK"),
        ("entitlement: jwt", "jwt: {all: '/*', secret: wrong}", "DENY FAILED"),
    ])
    func aTokenOpensWhatItsModeSays(server: String, token: String, verdicts: String) throws {
        let play = try play(
            hub(1, server) + client("app", token + (token.isEmpty ? "" : ", ") + "quick_reconnect_initial_delay: 1h"),
            for: "2s", steps)
        let codes = play.events("status").dropFirst().compactMap { $0["code"].split(separator: "_").last }
        #expect(codes.joined(separator: " ") == verdicts)
    }

    @Test func aJWTIsRenewedOnNotice() throws {
        let play = try play(
            hub(1, "entitlement: jwt") + client("app", "jwt: {all: '/*', expires_in: 100s}"), for: "110s", steps,
            expect: ["connects == 1"])
        #expect(play.statuses("app", "CONNECT") == ["CONNECT_OK TOKEN_VALID"])
        #expect(
            play.events("status").suffix(4).map { "\(Int($0.time)) \($0["code"])" } == [
                "50 TOKEN_TO_EXPIRE", "50 TOKEN_UPDATED", "100 TOKEN_TO_EXPIRE", "100 TOKEN_UPDATED",
            ])
    }

    @Test func oneThatIsNotRenewedEndsTheSessionUntilTheApplicationGivesAnother() throws {
        let play = try play(
            hub(1, "entitlement: jwt") + client("app", "jwt: {all: '/*', expires_in: 10s, renew: false}"), for: "40s",
            [
                "do: connect", "at: 1s, do: set_entitlement_token, entitlement_token: junk",
                "at: 2s, do: set_jwt, jwt: {secret: wrong, renew: false}", "at: 16s, do: set_jwt, jwt: {}",
            ].map { "who: app, " + $0 })
        #expect(
            play.statuses("app", "TOKEN").map { $0.prefix { $0 != " " } } == [
                "TOKEN_INVALID", "TOKEN_INVALID", "TOKEN_TO_EXPIRE", "TOKEN_EXPIRED",
            ])
        #expect(play.statuses("app", "CONNECT").suffix(2) == ["CONNECT_DENY TOKEN_INVALID", "CONNECT_OK TOKEN_VALID"])
    }

    @Test func aServerWhoseClockIsAheadTakesATokenForExpired() throws {
        let play = try play(
            hub(1, "entitlement: jwt") + client("app", "jwt: {}"), for: "2s",
            ["who: hub, do: skew, by: 2h", "who: app, do: connect"])
        #expect(play.statuses("app", "CONNECT").first == "CONNECT_DENY TOKEN_EXPIRED")
    }
}
