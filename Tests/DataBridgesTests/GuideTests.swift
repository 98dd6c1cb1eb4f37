import SquallCore
import SquallDataBridges
import TestSupport
import Testing

/// The scenarios in Scenarios/DataBridges/Guide reach all that the iOS library's guide lists.
struct GuideTests {
    static let errors = [
        "DBLIB_CONNECT":
            "INVALID_URL INVALID_AUTH_PARAM INVALID_ACCESSTOKEN_FUNCTION HTTP_401 INVALID_CLIENTFUNCTION RECONNECT_ATTEMPT_EXCEEDED",
        "DBNET_CONNECT": "DISCONNECT_REQUEST RECONNECT_REQUEST",
        "DBLIB_CONNECT_BIND": "INVALID_EVENTNAME INVALID_CALLBACK",
        "DBLIB_CHANNEL_SUBSCRIBE":
            "INVALID_CHANNELNAME INVALID_CHANNELNAME_LENGTH CHANNEL_ALREADY_SUBSCRIBED ACCESS_TOKEN",
        "DBLIB_CHANNEL_UNSUBSCRIBE": "CHANNEL_NOT_SUBSCRIBED INVALID_CHANNEL_TYPE UNSUBSCRIBE_ALREADY_INITIATED",
        "DBLIB_CHANNEL_CONNECT":
            "CHANNEL_ALREADY_CONNECTED INVALID_CHANNELNAME INVALID_CHANNEL_TYPE_BINDING ACCESS_TOKEN",
        "DBLIB_CHANNEL_DISCONNECT":
            "DISCONNECT_ALREADY_INITIATED INVALID_CHANNEL INVALID_CHANNEL_TYPE ERR_FAIL_ERROR ERR_ACCESS_DENIED",
        "DBLIB_CHANNEL_PUBLISH": "INVALID_SUBJECT",
        "DBNET_CHANNEL_SUBSCRIBE": "ERR_FAIL_ERROR ERR_ACCESS_DENIED",
        "DBNET_CHANNEL_UNSUBSCRIBE": "ERR_FAIL_ERROR ERR_ACCESS_DENIED",
        "DBNET_CHANNEL_CONNECT": "ERR_FAIL_ERROR ERR_ACCESS_DENIED",
        "DBLIB_RPC_CONNECT": "INVALID_SERVERNAME ACCESS_TOKEN_FAIL ACCESS_DENIED",
        "DBNET_RPC_CONNECT": "ERR_FAIL_ERROR ERR_ACCESS_DENIED",
        "DBLIB_RPC_CALL": "ID_GENERATION_FAILED",
        "DBRPCCALLEE_RPC_CALL": "ERR_NOPE",
        "DBNET_RPC_CALL": """
        RESPONSE_TIMEOUT ERR_ACCESS_DENIED CLE_NR_10865 CLE_NR_30391 CLE_QX_41074 CLE_QX_49467 CLR_QX_39305 \
        CLR_QX_39824 RE_28710 AD_48621
        """,
        "DBLIB_CF_REGFN": "INVALID_FUNCTION_NAME INVALID_CALLBACK",
        "DBLIB_CF_CALL": "RESPONSE_OBJECT_CLOSED",
        "DBNET_CF_CALL": "ERR_CALLEE_QUEUE_EXCEEDED RE_12616 RE_13151 RE_30030 RE_33635",
    ]
    /// The sources of NETWORK_DISCONNECTED.
    static let offline = [
        "DBLIB_CONNECT", "DBLIB_RTTPING", "DBLIB_CHANNEL_SUBSCRIBE", "DBLIB_CHANNEL_UNSUBSCRIBE",
        "DBLIB_CHANNEL_CONNECT",
        "DBLIB_CHANNEL_DISCONNECT", "DBLIB_CHANNEL_PUBLISH", "DBLIB_RPC_CONNECT", "DBNET_RPC_CALL", "DBLIB_CF_CALL",
    ]

    @Test func everyMethodEventAndErrorIsReached() throws {
        let plans = try plans(in: "DataBridges/Guide")
        let plays = try plans.map(Play.init)
        #expect(plays.flatMap(\.failures) == [])

        let client = try #require(DataBridges.description.roles.first { $0.name == "client" })
        let used = plans.flatMap(\.steps).compactMap {
            if case .call(let action, _) = $0.operation { action } else { nil }
        }
        #expect(client.actions.map(\.name).filter { !used.contains($0) } == [])

        let lines = client.events.flatMap { event in plays.flatMap { $0.events(event.name) } }
        #expect(client.events.map(\.name).filter { name in !lines.contains { $0["event"] == name } } == ["started"])
        #expect(Set(lines.filter { $0["event"] == "state" }.map { $0["to"] }).count == 9)

        let seen = Set(lines.map { $0["source"] + " " + $0["code"] })
        let listed =
            Self.errors.flatMap { source, codes in codes.split(separator: " ").map { "\(source) \($0)" } }
            + Self.offline.map { $0 + " NETWORK_DISCONNECTED" }
        #expect(listed.filter { !seen.contains($0) } == ["DBLIB_RPC_CALL ID_GENERATION_FAILED"])
        #expect(try text(of: "../docs/databridges.md").contains("| `ID_GENERATION_FAILED` |"))
    }
}
