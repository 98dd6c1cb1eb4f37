import SquallCore
import SquallModel
import SquallSimulator
import Testing

/// The round trip is 100 ms, so the timeout is 300 ms.
struct LossRecoveryTests {
    let size = Segment.maximumSize

    @Test(arguments: [1, 3]) func allLossesOfAWindowAreRepairedInOneRoundTrip(count: Int) throws {
        let rig = try Rig.connected()
        try rig.lose(size * count)
        rig.write(size * 7, from: rig.client)
        try rig.run(until: 3)
        #expect(rig.retransmissions == Array(repeating: 1.1, count: count))
        #expect(rig.received(by: rig.server) == size * (count + 7) && rig.isIntact)
    }

    @Test func oneLaterSegmentShowsALossAfterAQuarterOfARoundTrip() throws {
        let rig = try Rig.connected()
        try rig.lose(100)
        rig.write(100, from: rig.client)
        try rig.run(until: 3)
        #expect(follow([1.1] + rig.retransmissions, by: [0.025]))
    }

    @Test func anAcknowledgementListsTheLatestBlockFirst() throws {
        let rig = try Rig.connected()
        for _ in 0..<4 {
            try rig.lose(10)
            rig.write(20, from: rig.client)
            try rig.run(until: rig.simulator.now)
        }
        try rig.run(until: 1.06)
        let last = try #require(rig.segments(from: rig.server).last).segment
        #expect(last.sackBlocks.map { $0.lowerBound - last.acknowledgement } == [100, 70, 40])
        #expect(last.sackBlocks.allSatisfy { $0.count == 20 })
    }

    @Test func aLostTailIsProbedAfterTwoRoundTrips() throws {
        let rig = try Rig.connected()
        try rig.lose(size * 3)
        try rig.run(until: 3)
        #expect(follow([1, rig.retransmissions[0]], by: [0.202]))
        #expect(rig.retransmissions.count == 3 && rig.received(by: rig.server) == size * 3)
    }

    @Test func aTimerThatHasBackedOffComesDownWithTheFirstAnswer() throws {
        let rig = try Rig.connected()
        rig.simulator.takeOffline(rig.server, noticed: false, step: 0)
        rig.write(10, from: rig.client)
        try rig.run(until: 15)
        rig.simulator.bringOnline(rig.server, noticed: false, step: 0)
        try rig.run(until: 60)
        try rig.lose(10)
        try rig.run(until: 61)
        #expect(follow([60] + rig.retransmissions.filter { $0 > 60 }, by: [0.3]))
    }

    @Test func afterATimeoutOnlyOneSegmentGoesUntilItIsAnswered() throws {
        let rig = try Rig.connected()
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

    /// The timestamps show that the first transmission has arrived after all.
    @Test func aTimeoutThatWasOnlyADelayIsUndone() throws {
        let rig = try Rig.connected()
        rig.simulator.setLink(of: rig.client, to: Link(latency: 500), as: .degrade, step: 0)
        rig.write(size * 100, from: rig.client)
        try rig.run(until: 2.5)
        #expect(rig.retransmissions.count == 1)
        #expect(try #require(rig.flights(since: 2).first) >= 10)
    }

    @Test func aLossLowersTheWindowToSevenTenths() throws {
        let rig = try Rig.connected()
        try rig.lose(size)
        rig.write(size * 200, from: rig.client)
        try rig.run(until: 1.35)
        #expect(rig.flights(since: 1.15).first == 7)
    }
}
