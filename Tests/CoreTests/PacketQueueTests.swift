import SquallCore
import SquallModel
import Testing

struct PacketQueueTests {
    @Test(arguments: 1...5 as ClosedRange<UInt64>)
    func eachPacketComesOutWithItsOwnPayload(seed: UInt64) {
        var random = RandomStream(seed: seed)
        let shared = Bytes(random.bytes(20))
        let payloads = [Bytes(), shared, shared.slice(0..<10), shared.slice(10..<20), Bytes(random.bytes(20))]
        let flow = Flow(from: Endpoint(NodeID(0), port: 1), to: Endpoint(NodeID(1), port: 2))
        var queue = PacketQueue()
        var model: [Segment] = []
        for sequence in 0..<2000 {
            guard model.isEmpty || random.chance(0.5) else {
                let expected = model.removeFirst()
                let (time, headers) = queue.removeFirst()
                #expect(time == Instant(.seconds(expected.sequence)) && headers.sequence == expected.sequence)
                let payload = headers.hasPayload ? queue.payload : Bytes()
                #expect(payload == expected.payload)
                let isEmpty = queue.isEmpty
                #expect(isEmpty == model.isEmpty)
                continue
            }
            let segment = Segment(.ack, sequence: sequence, payload: payloads[random.integer(below: payloads.count)])
            let time = Instant(.seconds(sequence))
            if queue.holds(segment.payload), random.chance(0.5) {
                queue.append(PacketHeaders(segment, between: flow), at: time)
            } else {
                queue.append(Packet(segment, on: flow), at: time)
            }
            model.append(segment)
        }
    }
}
