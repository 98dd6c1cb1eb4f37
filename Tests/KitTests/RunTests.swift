import SquallKit
import TestSupport
import Testing

struct RunTests {
    /// Otherwise Ctrl-C could not stop a suite of short scenarios.
    @Test func evenTheShortestRunCanBeAbandoned() throws {
        let plan = try #require(try load("protocol: eventflit\nduration: 1s\nnodes: {hub: {role: server}}").plan)
        #expect(throws: CancellationError.self) { try Run.outcome(of: plan) { _ in throw CancellationError() } }
    }
}
