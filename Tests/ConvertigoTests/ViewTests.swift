import Glibc
import TestSupport
import Testing

/// Tests/Interop compares rows and their order with CouchDB's.
struct ViewTests {
    let query = call("view", "ddoc: app, view: v")

    func design(_ body: String, _ reduce: String = "") -> String {
        call(
            "post",
            "_id: _design/app, _use_policy: override, views: {v: {map: \"function (doc) { \(body) }\", \(reduce)}}")
    }

    @Test func onlyWhatChangedIsMappedAgain() throws {
        let steps = inTurn(
            design("emit(doc.k, 1)"), call("post", "_id: a, k: b"), call("post", "_id: b, k: B"), query,
            call("post", "_id: c, k: a"), "who: app, do: restart", query, query, call("delete", "docid: a"), query,
            design("emit(0)"), query)
        let run = try play(client(), steps)
        #expect(run.events("indexed").map { $0["documents"] } == ["2", "1", "1", "3"])
        #expect(
            run.results()[8] == #"{"count":2,"rows":[{"id":"c","key":"a","value":1},{"id":"b","key":"B","value":1}]}"#)
    }

    @Test(arguments: [
        "Date.now()", "new Date()", "Date()", "Math.random()", "performance.now()", "require('fs')", "print(1)",
        "Duktape.info({})",
        "new (new Date(0).constructor)()", "(function f() { f(); return 1; })()", "new Uint8Array(1e9)",
    ])
    func aViewCannotReachOutside(expression: String) throws {
        let run = try play(client(), inTurn(design("emit(\(expression))"), call("post"), query))
        #expect(run.codes("app") == ["map_error"] && run.events("reply").last?["data"] == #"{"count":0,"rows":[]}"#)
    }

    @Test(arguments: [
        ("emit(", "", "compilation_error"), ("emit(1)", "reduce: 'function () { throw 1; }'", "reduce_error"),
    ])
    func aBrokenViewIsNamed(body: String, reduce: String, code: String) throws {
        let error = try #require(
            play(client(), inTurn(design(body, reduce), call("post"), query)).events("error").first)
        #expect(error["code"] == code && error["message"].hasPrefix("the view 'app/v'"))
    }

    /// The last two spend their time inside one call of a built-in function.
    @Test(arguments: [
        "for (;;) try { for (;;); } catch (e) {}", "/(a+)+b/.test(Array(99).join('a'))",
        "'a'.repeat(2e7).indexOf('a'.repeat(1e7) + 'b')",
    ])
    func theWatchdogEndsAViewThatNeverReturnsAndLeavesSignalsAlone(body: String) async throws {
        signal(SIGVTALRM, HostHandler.handler)
        let observer = Task.detached {
            repeat { #expect(HostHandler.isInPlace) } while (try? await Task.sleep(for: .milliseconds(100))) != nil
        }
        let run = try Play(scenario(client(), inTurn(design(body), call("post"), query)))
        observer.cancel()
        await observer.value
        #expect(HostHandler.isInPlace)
        #expect(
            run.failures == [
                "the run is stuck at 3s: the view 'app/v' on 'app' did not return within 3s of CPU time; "
                    + "look for a loop that never ends"
            ])
    }
}

/// A handler of the signal that a timer of CPU time sends, as a program that uses the library may have.
private enum HostHandler {
    static let handler: @convention(c) (Int32) -> Void = { _ in }

    static var isInPlace: Bool {
        var action = sigaction()
        sigaction(SIGVTALRM, nil, &action)
        return unsafeBitCast(action.__sigaction_handler.sa_handler, to: Int.self)
            == unsafeBitCast(handler, to: Int.self)
    }
}
