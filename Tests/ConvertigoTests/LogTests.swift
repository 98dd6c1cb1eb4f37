import TestSupport
import Testing

struct LogTests {
    @Test func batchesGoOneAtATimeAndInOrder() throws {
        let run = try play(
            hub() + client(), ["at: 1250ms, every: 1us, times: 202, who: app, do: log, message: line $n"])
        #expect(run.events("log", of: "hub").map { $0["message"] } == (0..<202).map { "(1.25) line \($0)" })
        #expect(run.events("received", of: "hub").count == 4)
    }

    @Test func theClientAdoptsTheServersLevel() throws {
        let steps = ["debug", "info", "warn"].enumerated().map {
            "at: \($0)s, who: app, do: log, level: \($1), message: m, exception: e"
        }
        let run = try play(hub("device_log_level: warn") + client("app", "log_level_local: info"), steps)
        #expect(
            run.events("received", of: "hub").count == 2
                && run.events("log", of: "hub").map { $0["message"] } == ["(2) m\ne"])
        #expect(run.events("log", of: "app").map { $0["level"] } == ["info", "warn"])
    }

    @Test func aFailureEndsRemoteLoggingAndNothingElse() throws {
        let line = "who: app, do: log, message: m"
        let run = try play(hub() + client(), inTurn("who: hub, do: crash, for: 1500ms", line, line, call(".s")))
        #expect(
            run.events("log_failed").map { $0["code"] } == ["refused"] && run.events("log").isEmpty
                && run["calls.ok"] == 1)
    }

    @Test(arguments: [("", 1), ("log_c8o: false", 0), ("log_remote: false", 0)])
    func theSDKLogsItsCalls(options: String, lines: Int) throws {
        let run = try play(hub("device_log_level: trace") + client("app", options), inTurn(call("create")))
        #expect(
            run.events("log").map { $0["message"] } == Array(repeating: "(1) [c8o] call fs://db.create", count: lines))
    }
}
