import SquallCore
import SquallModel
import SquallSimulator
import Testing

struct TCPTests {
    /// What the first receive buffer takes, when the window is told in steps of 1 KiB.
    static let buffered = (63 << 10)...(64 << 10)

    @Test func opensInThreeSegmentsAndClosesInFour() throws {
        let rig = try Rig.connected()
        rig.close(rig.client)
        try rig.run(until: 200)
        #expect(
            rig.packets.map(\.packet.segment.flags) == [.syn, .syn | .ack, .ack, .fin | .ack, .ack, .fin | .ack, .ack])
        #expect(rig.times(of: "opened", on: rig.client) == [0.1])
        #expect(rig.times(of: "accepted", on: rig.server) == [0.15])
        #expect(rig.times(of: "finished", on: rig.server) == [1.05])
    }

    @Test func aClosedPortRefuses() throws {
        let rig = try Rig(link: Link(latency: 50))
        rig.simulator.crash(rig.server, step: 0)
        rig.dial()
        try rig.run(until: 1)
        #expect(rig.times(of: "refused", on: rig.client) == [0.1])
    }

    /// Linux documents 131 s, with four linear timeouts.
    @Test func aSynIsRetriedEachSecondBeforeItBacksOff() throws {
        let rig = try Rig()
        rig.simulator.takeOffline(rig.server, noticed: false, step: 0)
        rig.dial()
        try rig.run(until: 300)
        let times = rig.packets.map(\.time) + rig.times(of: "timed_out", on: rig.client)
        #expect(follow(times, by: [1, 1, 1, 1, 1, 2, 4, 8, 16, 32, 64]))
    }

    /// Linux documents that it gives up at the first timeout after 924.6 s.
    @Test func givesUpWhenLinuxWould() throws {
        let rig = try Rig.connected(.ideal)
        rig.simulator.takeOffline(rig.server, noticed: false, step: 0)
        rig.write(100, from: rig.client)
        try rig.run(until: 2000)
        let end = rig.times(of: "timed_out", on: rig.client)
        let times: [Double] = [1] + rig.retransmissions + end
        // A loss probe comes before the timeouts.
        let timeouts: [Double] = (0..<rig.retransmissions.count).map { min(0.2 * Double(1 << $0), 120) }
        #expect(follow(times, by: [0.2] + timeouts))
        #expect(times[times.count - 2] < 925.6 && end[0] >= 925.6)
    }

    @Test func slowStartDoublesFromTenSegments() throws {
        let rig = try Rig.connected()
        rig.write(Segment.maximumSize * 150, from: rig.client)
        try rig.run(until: 3)
        #expect(rig.flights().prefix(3) == [10, 20, 40])
    }

    @Test func theWindowCountsPacketsHoweverSmall() throws {
        let rig = try Rig.connected()
        for _ in 0..<100 { rig.write(100, from: rig.client) }
        try rig.run(until: 3)
        #expect(rig.flights() == [10, 7] && rig.received(by: rig.server) == 10_000)
    }

    @Test func aSynThatWasOnlySlowCostsNoWindow() throws {
        let rig = try Rig(link: Link(latency: 2000))
        rig.dial()
        rig.write(100_000, from: rig.client)
        try rig.run(until: 5)
        #expect(rig.flights() == [10])
    }

    @Test func aWindowThatHasLainIdleStartsAgain() throws {
        let rig = try Rig.connected()
        rig.write(1_000_000, from: rig.client)
        try rig.run(until: 10)
        rig.write(1_000_000, from: rig.client)
        try rig.run(until: 20)
        #expect(rig.flights(since: 10).first == 10)
    }

    /// 2.5 MB must be in flight, which is far more than either buffer starts with.
    @Test(arguments: [100, 1]) func buffersGrowToFillALongFatLink(latencyAtFirst: Int) throws {
        let rig = try Rig.connected(Link(latency: latencyAtFirst))
        let link = Link(latency: 100) { $0.both.bandwidth = .megabits(100) }
        rig.simulator.setLink(of: rig.client, to: link, as: .degrade, step: 0)
        rig.write(1 << 30, from: rig.client)
        try rig.run(until: 25)
        let before = rig.received(by: rig.server)
        try rig.run(until: 26)
        let bits = Double(rig.received(by: rig.server) - before) * 8
        let capacity: Double = 100e6 * 1448 / 1514
        #expect(bits > 0.99 * capacity)
    }

    @Test func aFrozenReaderShutsItsWindowAndIsProbedWithoutEnd() throws {
        let rig = try Rig.connected()
        rig.simulator.freeze(rig.server, step: 0)
        rig.write(1 << 20, from: rig.client)
        try rig.run(until: 3000)
        let sent = rig.segments(from: rig.client)
        #expect(Self.buffered.contains(sent.reduce(0) { $0 + $1.segment.payload.count }))
        #expect(rig.segments(from: rig.server).last?.segment.window == 0)
        #expect(follow(sent.suffix(2).map(\.time), by: [120]))

        rig.simulator.thaw(rig.server, step: 0)
        try rig.run(until: 3002)
        #expect(rig.received(by: rig.server) == 1 << 20 && rig.isIntact)
    }

    @Test func aProbeFindsAWindowWhoseUpdateWasLost() throws {
        let rig = try Rig.connected()
        rig.simulator.freeze(rig.server, step: 0)
        rig.write(300_000, from: rig.client)
        try rig.run(until: 10)
        rig.simulator.takeOffline(rig.server, noticed: false, step: 0)
        rig.simulator.thaw(rig.server, step: 0)
        try rig.run(until: 11)
        rig.simulator.bringOnline(rig.server, noticed: false, step: 0)
        #expect(Self.buffered.contains(rig.received(by: rig.server)))
        try rig.run(until: 60)
        #expect(rig.received(by: rig.server) == 300_000)
    }

    @Test func aFullAcceptQueueDropsSynsUntilThereIsRoom() throws {
        let rig = try Rig(link: Link(latency: 10), clients: 3, acceptQueue: 2)
        try rig.run(until: 0)
        rig.simulator.freeze(rig.server, step: 0)
        for index in 1...3 {
            rig.dial(from: NodeID(index))
            try rig.run(until: Double(index) / 10)
        }
        try rig.run(until: 2)
        rig.simulator.thaw(rig.server, step: 0)
        try rig.run(until: 10)
        #expect(rig.drops == [.acceptQueue, .acceptQueue])
        let accepted = rig.times(of: "accepted", on: rig.server)
        #expect(accepted.prefix(2) == [2, 2] && follow([0.23, accepted[2]], by: [2]))
    }

    @Test func aPeerThatMissedTheResetLearnsOfItOnItsNextSegment() throws {
        let rig = try Rig.connected()
        rig.simulator.takeOffline(rig.client, noticed: false, step: 0)
        rig.simulator.crash(rig.server, step: 0)
        try rig.run(until: 10)
        rig.simulator.bringOnline(rig.client, noticed: false, step: 0)
        rig.write(1, from: rig.client)
        try rig.run(until: 20)
        #expect(rig.times(of: "reset", on: rig.client) == [10.1])
    }
}
