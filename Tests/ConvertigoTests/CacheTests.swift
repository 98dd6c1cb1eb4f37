import TestSupport
import Testing

struct CacheTests {
    let nodes = hub("sequences: {s: {}}") + client()

    func sources(_ steps: [String]) throws -> [String] {
        let run = try play(nodes, steps)
        return run.events("reply").map { $0["source"] } + run.codes("app")
    }

    @Test func theExpiryIsFixedWhenAnEntryIsStored() throws {
        let (short, long) = (
            call(".s", "", "cache: {ttl: 2500ms}"), call(".s", "__localCache: {priority: LOCAL, ttl: -1}")
        )
        #expect(
            try sources(inTurn(short, long, short, long, short)) == ["server", "cache", "cache", "server", "cache"])
    }

    @Test func theKeyIsTheFormatAndTheParametersInAnyOrder() throws {
        let steps = inTurn(
            call(".s", "a: 1, b: 2", "cache: {}"), call(".s", "b: 2, a: 1", "cache: {}"),
            call(".s", "a: 1, b: 3", "cache: {}"),
            call(".s", "a: 1, b: 2", "cache: {}, format: xml"), call(".s", "a: 1, b: 2", "cache: {enabled: false}"))
        #expect(try sources(steps) == ["server", "cache", "server", "server", "server"])
    }

    @Test func theServerComesFirstAndAnEntryOutlivesACrash() throws {
        let step = call(".s", "", "cache: {priority: server, ttl: 4500ms}")
        let steps = inTurn(
            step, step, "who: app, do: restart", "who: app, do: offline, noticed: true", step, step, step)
        #expect(try sources(steps) == ["server", "server", "cache", "cache", "offline"])
    }
}
