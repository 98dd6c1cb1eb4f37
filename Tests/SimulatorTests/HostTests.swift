import SquallCore
import SquallModel
import SquallSimulator
import Testing

struct HostTests {
    @Test func aCrashKeepsTheDiskAndLosesTheTimers() throws {
        let rig = try Rig()
        try rig.run(until: 3)
        rig.simulator.crash(rig.server, step: 0)
        rig.simulator.restart(rig.server, step: 0)
        try rig.run(until: 20)
        #expect(
            rig.reports.filter { $0.node == rig.server }.map { "\($0.time) \($0.text)" } == [
                "0.0 started 1", "3.0 started 2", "8.0 tick",
            ])
    }

    @Test func aFrozenProcessesTimersWait() throws {
        let rig = try Rig()
        try rig.run(until: 3)
        rig.simulator.freeze(rig.server, step: 0)
        try rig.run(until: 9)
        rig.simulator.thaw(rig.server, step: 0)
        try rig.run(until: 20)
        #expect(rig.times(of: "tick", on: rig.server) == [9])
    }

    @Test(arguments: [(1, [0.01, 0.02, 0.03, 0.04]), (2, [0.01, 0.01, 0.02, 0.02])])
    func workQueuesForCores(cores: Int, finished: [Double]) throws {
        var cpu = CPU()
        (cpu.cores, cpu.perAccept) = (cores, .milliseconds(10))
        let rig = try Rig(clients: 4, cpu: cpu)
        for index in 1...4 { rig.dial(from: NodeID(index)) }
        try rig.run(until: 1)
        #expect(rig.times(of: "accepted", on: rig.server) == finished)
    }
}
