import SquallKit
import SquallModel
import SquallRunner
import TestSupport
import Testing

struct RunTests {
    /// From 4,096 nodes on, the engine looks ahead at sockets and connections, which a crash frees under it.
    /// A client with many channels has its handshake wait in a long queue, for a socket that is not there yet.
    @Test func fetchingAheadForACrowdChangesNothing() throws {
        func run(idlers: Int) throws -> Outcome {
            try outcome(
                of: """
                    name: Crowd
                    protocol: eventflit
                    duration: 30s
                    nodes:
                      hub: {role: server}
                      api: {role: backend}
                      app: {role: client, count: 200, link: {latency: 20ms, jitter: 10ms, loss: 1%}}
                      idler: {role: client, count: \(idlers)}
                    timeline:
                      - {who: app, do: subscribe, channel: a}
                    \((0..<30).map { "  - {who: app.0, do: subscribe, channel: c\($0)}" }.joined(separator: "\n"))
                      - {who: app, do: connect}
                      - {at: 5s, every: 5s, who: api, do: publish, channel: a, event: e}
                      - {at: 10020ms, for: 1s, who: hub, do: crash}
                    """)
        }
        let (few, crowd) = (try run(idlers: 1), try run(idlers: 4096))
        #expect(few.digest == crowd.digest && crowd.broken.isEmpty)
    }

    /// Otherwise Ctrl-C could not stop a suite of short scenarios.
    @Test func evenTheShortestRunCanBeAbandoned() throws {
        let plan = try #require(try load("protocol: eventflit\nduration: 1s\nnodes: {hub: {role: server}}").plan)
        #expect(throws: CancellationError.self) { try Run.outcome(of: plan) { _ in throw CancellationError() } }
    }
}
