import SquallCore
import SquallModel
import SquallSimulator
import Testing

/// The model against closed formulas, and against the one promise that TCP makes.
struct TheoryTests {
    /// Mathis, Semke, Mahdavi and Ott (1997): throughput = MSS / RTT * sqrt(3 / 2p).
    @Test(arguments: [0.005, 0.01, 0.02]) func aBulkFlowFollowsMathis(loss: Double) throws {
        let rig = try Rig(link: Link(latency: 50) { $0.up.loss = loss })
        rig.dial()
        rig.write(1 << 40, from: rig.client)
        try rig.run(until: 300)
        let ratio = Double(rig.received(by: rig.server)) / 300 / (1460 / 0.1 * (1.5 / loss).squareRoot())
        print("Mathis at \(loss * 100)% loss: \(ratio.text(decimals: 3)) of the formula")
        #expect(abs(ratio - 1) < 0.3)
    }

    @Test(arguments: 0..<60 as Range<UInt64>) func underAnyFaultsTheBytesReceivedAreAPrefixOfThoseSent(seed: UInt64)
        throws
    {
        var random = RandomStream(seed: seed)
        var cpu = CPU()
        (cpu.cores, cpu.perMessage, cpu.perSend) = (3, .microseconds(300), .milliseconds(2))
        let rig = try Rig(link: roughLink(&random), cpu: seed % 3 == 0 ? cpu : nil, seed: seed)
        var now = Instant.start
        rig.dial()
        for id in 0..<80 {
            let (node, other) = random.chance(0.5) ? (rig.client, rig.server) : (rig.server, rig.client)
            switch random.integer(below: 24) {
            case 0: rig.simulator.takeOffline(node, noticed: false, step: 0)
            case 1: rig.simulator.freeze(node, step: 0)
            case 2: rig.simulator.partition(node, from: NodeSet(other), oneWay: random.chance(0.5), id: id, step: 0)
            case 3: rig.simulator.crash(node, step: 0)
            case 4: rig.simulator.resetConnections(of: node, step: 0)
            case 5: rig.close(node)
            case 6, 7: rig.simulator.setLink(of: node, to: roughLink(&random), as: .degrade, step: 0)
            case 8, 9, 10: rig.dial()
            case 11...15: mend(rig)
            default: rig.write(1 + random.integer(below: 1 << random.integer(below: 20)), from: node)
            }
            now = now + random.exponential(mean: .milliseconds(700))
            try rig.run(until: now)
        }

        // Once all is mended, a stream arrives whole, so the prefix is not trivially empty.
        mend(rig)
        for node in [rig.client, rig.server] { rig.simulator.setLink(of: node, to: .ideal, as: .degrade, step: 0) }
        try rig.run(until: now + .seconds(3600))
        let before = rig.received(by: rig.server)
        rig.dial()
        rig.write(100_000, from: rig.client)
        try rig.run(until: now + .seconds(3700))
        #expect(rig.isIntact)
        #expect(rig.received(by: rig.server) - before == 100_000)
    }

    @Test(arguments: 0..<20 as Range<UInt64>) func lossDelaysAStreamAndNeverHolesIt(seed: UInt64) throws {
        var random = RandomStream(seed: seed)
        let rig = try Rig(link: roughLink(&random), seed: seed)
        rig.dial()
        try rig.run(until: 200)
        for node in [rig.client, rig.server] { rig.write(200_000, from: node) }
        try rig.run(until: 20_000)
        #expect(rig.isIntact && !rig.drops.isEmpty)
        #expect([rig.client, rig.server].map(rig.received) == [200_000, 200_000])
    }

    func mend(_ rig: Rig) {
        for node in [rig.client, rig.server] {
            rig.simulator.bringOnline(node, noticed: false, step: 0)
            rig.simulator.thaw(node, step: 0)
            rig.simulator.restart(node, step: 0)
        }
        rig.simulator.heal(NodeSet(0..<2), from: NodeSet(0..<2), step: 0)
    }

    func roughLink(_ random: inout RandomStream) -> Link {
        Link(latency: random.integer(below: 100)) { keys in
            keys.both.jitter = .milliseconds(random.integer(below: 30))
            keys.both.loss = 0.02 + random.fraction() * 0.06
            keys.both.burst = random.chance(0.5) ? 2 : nil
            keys.both.bandwidth = .megabits(0.5 + random.fraction() * 20)
            keys.both.queue = .kibibytes(4 + random.integer(below: 60))
        }
    }
}
