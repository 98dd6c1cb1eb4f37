import SquallCore
import SquallModel
import SquallSimulator
import Testing

struct TLSTests {
    @Test func theHandshakeTakesOneMoreRoundTrip() throws {
        let rig = try Rig(link: Link(latency: 50), tls: true)
        rig.dial()
        rig.write(10, from: rig.client)
        try rig.run(until: 1)
        #expect(rig.times(of: "opened", on: rig.client) == [0.2])
        #expect(rig.times(of: "accepted", on: rig.server) == [0.15])
        #expect(rig.arrivals.map(\.time) == [0.25])
    }

    /// The handshake has five segments, each with its acknowledgement.
    @Test func theLinksCarryTheFlightsAnd22BytesForEachRecord() throws {
        let (plain, secure) = (try Rig.connected(), try Rig.connected(tls: true))
        let handshake = 517 + 2213 + 80 + 510 + 10 * 66
        #expect(secure.bytes - plain.bytes == handshake)
        for rig in [plain, secure] {
            for count in [1, 200, 40_000] { rig.write(count, from: rig.client) }
            try rig.run(until: 5)
        }
        #expect(secure.bytes - plain.bytes == handshake + 5 * 22)
    }

    @Test func aCaptureShowsTheConnectionAsIfItHadNoTLS() throws {
        let captures = try [false, true].map { tls in
            let rig = try Rig.connected(tls: tls)
            for node in [rig.client, rig.server] { rig.write(100, from: node) }
            rig.close(rig.client)
            try rig.run(until: 5)
            return rig.packets.map(\.packet.segment).map { [$0.sequence, $0.acknowledgement, $0.payload.count] }
        }
        #expect(captures[0] == captures[1])
    }

    @Test func handshakesQueueForTheServersCore() throws {
        var cpu = CPU()
        cpu.perHandshake = .milliseconds(10)
        let rig = try Rig(clients: 3, cpu: cpu, tls: true)
        for index in 1...3 { rig.dial(from: NodeID(index)) }
        try rig.run(until: 1)
        #expect((1...3).flatMap { rig.times(of: "opened", on: NodeID($0)) } == [0.01, 0.02, 0.03])
    }

    @Test func connectionsWaitInTheAcceptQueueAsWithoutTLS() throws {
        var cpu = CPU()
        cpu.perAccept = .seconds(1)
        let drops = try [false, true].map { tls in
            let link = Link(latency: 10) { $0.both.bandwidth = .megabits(1) }
            let rig = try Rig(link: link, clients: 10, acceptQueue: 2, cpu: cpu, tls: tls)
            for index in 1...10 { rig.dial(from: NodeID(index)) }
            try rig.run(until: 0.033)
            return rig.drops.count
        }
        #expect(drops == [7, 7])
    }

    @Test func aFrozenServerAnswersNoHello() throws {
        let rig = try Rig(link: Link(latency: 50), tls: true)
        try rig.run(until: 0)
        rig.simulator.freeze(rig.server, step: 0)
        rig.dial()
        try rig.run(until: 2)
        rig.simulator.thaw(rig.server, step: 0)
        try rig.run(until: 3)
        #expect(rig.times(of: "opened", on: rig.client) == [2.05])
    }
}
