import SquallCore
import SquallModel
import SquallSimulator
import Testing

struct TCPTests {
    /// What a receive buffer of 256 KiB takes, when the window is told in steps of eight bytes.
    static let buffered = (256 << 10) - 4

    /// A connection that has been open since 0.1 s or so, at 1 s.
    func connected(_ link: Link = Link(latency: 50)) throws -> Rig {
        let rig = try Rig(link: link)
        rig.dial()
        try rig.run(until: 1)
        return rig
    }

    @Test func opensInThreeSegmentsAndClosesInFour() throws {
        let rig = try connected()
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

    @Test func aSynIsRetriedSixTimes() throws {
        let rig = try Rig()
        rig.simulator.takeOffline(rig.server, noticed: false, step: 0)
        rig.dial()
        try rig.run(until: 300)
        #expect(rig.packets.map(\.time) == [0, 1, 3, 7, 15, 31, 63])
        #expect(rig.times(of: "timed_out", on: rig.client) == [127])
    }

    /// Linux documents 924.6 s for fifteen retries from a timeout of 200 ms.
    @Test func givesUpWhenLinuxWould() throws {
        let rig = try connected(.ideal)
        rig.simulator.takeOffline(rig.server, noticed: false, step: 0)
        rig.write(100, from: rig.client)
        try rig.run(until: 2000)
        #expect(rig.packets.count { $0.packet.segment.isRetransmission } == 15)
        #expect(rig.times(of: "timed_out", on: rig.client) == [1 + 924.6])
    }

    @Test func slowStartDoublesFromTenSegments() throws {
        let rig = try connected()
        rig.write(1460 * 150, from: rig.client)
        try rig.run(until: 3)
        let rounds = Dictionary(
            grouping: rig.segments(from: rig.client).filter { $0.segment.payload.count == 1460 }, by: \.time)
        #expect(rounds.sorted { $0.key < $1.key }.map(\.value.count) == [10, 20, 40, 80])
    }

    @Test(arguments: [1, 3]) func lossesInOneWindowAreRepairedARoundTripApart(count: Int) throws {
        let rig = try connected(Link(latency: 10))
        rig.simulator.takeOffline(rig.client, noticed: false, step: 0)
        rig.write(1460 * count, from: rig.client)
        try rig.run(until: 1)
        rig.simulator.bringOnline(rig.client, noticed: false, step: 0)
        rig.write(1460 * 6, from: rig.client)
        try rig.run(until: 3)
        #expect(
            rig.packets.filter(\.packet.segment.isRetransmission).map(\.time)
                == Array([1.02, 1.04, 1.06].prefix(count)))
        #expect(rig.received(by: rig.server) == 1460 * (count + 6) && rig.isIntact)
    }

    @Test func afterATimeoutOnlyOneSegmentGoesUntilItIsAnswered() throws {
        let rig = try connected()
        rig.simulator.takeOffline(rig.server, noticed: false, step: 0)
        for second in 2...9 {
            rig.write(10, from: rig.client)
            try rig.run(until: Double(second))
        }
        #expect(Set(rig.packets.filter { $0.time >= 1 }.map(\.packet.segment.sequence)).count == 1)
        rig.simulator.bringOnline(rig.server, noticed: false, step: 0)
        try rig.run(until: 30)
        #expect(rig.arrivals.map(\.count) == [10, 70])
    }

    @Test func aFrozenReaderShutsItsWindowAndIsProbedWithoutEnd() throws {
        let rig = try connected()
        rig.simulator.freeze(rig.server, step: 0)
        rig.write(1 << 20, from: rig.client)
        try rig.run(until: 3000)
        let sent = rig.segments(from: rig.client)
        #expect(sent.reduce(0) { $0 + $1.segment.payload.count } == Self.buffered)
        #expect(rig.segments(from: rig.server).last?.segment.window == 0)
        #expect(abs(sent[sent.count - 1].time - sent[sent.count - 2].time - 120) < 1e-6)

        rig.simulator.thaw(rig.server, step: 0)
        try rig.run(until: 3002)
        #expect(rig.received(by: rig.server) == 1 << 20 && rig.isIntact)
    }

    @Test func aProbeFindsAWindowWhoseUpdateWasLost() throws {
        let rig = try connected()
        rig.simulator.freeze(rig.server, step: 0)
        rig.write(300_000, from: rig.client)
        try rig.run(until: 10)
        rig.simulator.takeOffline(rig.server, noticed: false, step: 0)
        rig.simulator.thaw(rig.server, step: 0)
        try rig.run(until: 11)
        rig.simulator.bringOnline(rig.server, noticed: false, step: 0)
        #expect(rig.received(by: rig.server) == Self.buffered)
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
        #expect(rig.times(of: "accepted", on: rig.server) == [2, 2, 3.23])
    }

    @Test func aPeerThatMissedTheResetLearnsOfItOnItsNextSegment() throws {
        let rig = try connected()
        rig.simulator.takeOffline(rig.client, noticed: false, step: 0)
        rig.simulator.crash(rig.server, step: 0)
        try rig.run(until: 10)
        rig.simulator.bringOnline(rig.client, noticed: false, step: 0)
        rig.write(1, from: rig.client)
        try rig.run(until: 20)
        #expect(rig.times(of: "reset", on: rig.client) == [10.1])
    }
}
