import SquallCore
import SquallModel
import Testing

@testable import SquallSimulator

struct BluetoothTests {
    /// The advertising interval, the scan's window and interval, and then a separate Monte Carlo's mean and 95th percentile.
    @Test(arguments: [
        [100, 100, 100, 53, 100], [100, 30, 40, 80, 189], [250, 183, 730, 650, 1900], [250, 512, 10_240, 4900, 9500],
        [1000, 140, 1400, 6600, 17_000],
    ])
    func discoveryTakesAsLongAsItShould(row: [Int]) {
        var (options, random) = (Bluetooth(), RandomStream(seed: 1))
        (options.advertisingInterval, options.scanWindow, options.scanInterval) = (
            .milliseconds(row[0]), .milliseconds(row[1]), .milliseconds(row[2])
        )
        let delays = (0..<4000).map { _ in
            let first = Instant(random.interval(below: options.advertisingPeriod))
            return options.sighting(of: options, from: first, phase: random.fraction(), using: &random).sinceStart
                .seconds * 1000
        }.sorted()
        #expect(
            abs(delays.reduce(0, +) / 4000 / Double(row[3]) - 1) < 0.06 && abs(delays[3800] / Double(row[4]) - 1) < 0.1)
    }

    /// The published series has 1,500 set-ups, with a mean of 867 ms, from 389 to 3,046.
    @Test func setUpTimesAreThoseOfTheSeriesOnAndroid() {
        var random = RandomStream(seed: 1)
        let times = (0..<15_000).map { _ in Bluetooth().drawSetupTime(using: &random).seconds }.sorted()
        #expect(abs(times.reduce(0, +) / 15_000 - 0.867) < 0.01)
        #expect(abs(times[0] - 0.389) < 0.01 && abs(times[14_999] - 3.046) < 0.02)
    }

    /// Runs the exchanges of one connection, and loses so much of them. Gives what each side's packets carried, the
    /// messages that came from each, and how many of them were confirmed.
    func drain(_ layer: inout LinkLayer, _ queues: inout LinkLayer.Queues, loss: Double, _ random: inout RandomStream)
        -> (payloads: [[Bytes]], messages: [[Bytes]], confirmed: [Int])
    {
        var (payloads, messages, confirmed): ([[Bytes]], [[Bytes]], [Int]) = ([[], []], [[], []], [0, 0])
        while layer.hasWork {
            for side in LinkLayer.Side.allCases {
                let (packet, pdu) = (layer.send(from: side), layer.pdu(from: side, queues))
                #expect(packet.size == pdu.payload.count)
                if !packet.isRepeat, packet.size > 0 { payloads[side.rawValue].append(pdu.payload) }
                guard !random.chance(loss) else { break }
                let (confirms, content) = layer.receive(from: side, &queues)
                if confirms { confirmed[side.other.rawValue] += 1 }
                if case .message(let message) = content { messages[side.rawValue].append(message) }
            }
        }
        return (payloads, messages, confirmed)
    }

    /// The messages that these fragments of L2CAP frames hold.
    func reassembled(_ payloads: [Bytes], mtu: Int) -> [Bytes] {
        var (stream, messages, message): (Bytes, [Bytes], [UInt8]) = (Bytes(Array(payloads.joined())), [], [])
        while !stream.isEmpty {
            let frame = stream.take(4 + Int(stream[0]) + Int(stream[1]) << 8)
            #expect(frame.count - 4 <= mtu)
            message += frame.dropFirst(8)
            if frame[7] == 0 { messages.append(Bytes(exchange(&message, with: []))) }
        }
        return messages
    }

    @Test(arguments: 0..<20) func whateverIsLostEachMessageComesOnceAndInOrder(seed: UInt64) {
        var queues = LinkLayer.Queues()
        var (random, options) = (RandomStream(seed: seed), Bluetooth())
        (options.mtu, options.packetSize) = (23 + random.integer(below: 490), 27 + random.integer(below: 225))
        var layer = LinkLayer(options)
        let sent = LinkLayer.Side.allCases.map { _ in
            [random.integer(below: 2000), 0, options.mtu - 4, 2 * options.mtu - 7].map { Bytes(random.bytes($0)) }
        }
        for side in LinkLayer.Side.allCases {
            for message in sent[side.rawValue] { layer.add(.message(message), to: side, &queues) }
        }
        let (payloads, messages, confirmed) = drain(&layer, &queues, loss: 0.4, &random)
        #expect(messages == sent && confirmed == [4, 4])
        #expect(payloads.map { reassembled($0, mtu: options.mtu) } == sent)
        #expect(payloads.joined().allSatisfy { $0.count <= options.packetSize })
    }

    @Test func aControlPacketIsAsLongAsItsBytes() {
        var queues = LinkLayer.Queues()
        var (random, layer) = (RandomStream(seed: 1), LinkLayer(Bluetooth()))
        for side in LinkLayer.Side.allCases {
            for content in [LinkLayer.Content.dataLength, .mtu, .subscription, .termination] {
                layer.add(content, to: side, &queues)
            }
        }
        let (payloads, _, confirmed) = drain(&layer, &queues, loss: 0, &random)
        #expect(payloads.map { $0.map(\.count) } == [[9, 7, 9, 2], [9, 7, 5, 2]] && confirmed == [0, 0])
    }

    @Test(arguments: [100, 1000]) func aDiscardedQueueStillSendsTheFragmentOnItsWay(size: Int) {
        var queues = LinkLayer.Queues()
        var (random, layer) = (RandomStream(seed: 1), LinkLayer(Bluetooth()))
        for _ in 0..<3 { layer.add(.message(Bytes(random.bytes(size))), to: .central, &queues) }
        _ = layer.send(from: .central)
        layer.discardQueue(of: .central, &queues)
        layer.add(.termination, to: .central, &queues)
        let (payloads, messages, confirmed) = drain(&layer, &queues, loss: 0.4, &random)
        let whole = size == 100 ? 1 : 0
        #expect(payloads[0].map(\.count) == [2] && messages[0].count == whole && confirmed[0] == whole)
    }
}
