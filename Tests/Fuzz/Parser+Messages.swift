import SquallCodecs
import SquallCore

@testable import SquallBridgefy
@testable import SquallConvertigo
@testable import SquallDataBridges
@testable import SquallEventflit
@testable import SquallMigratoryData

/// Each protocol's own messages. An input goes to every one of its parsers.
extension Parser {
    static let messages: [Parser] = [eventflit, dataBridges, migratoryData, convertigo, bridgefy]

    private static func seeds(_ name: String) -> [Bytes] {
        let traffic = Traffic.of(name)
        return (traffic.payloads + traffic.bodies + traffic.requests + traffic.transmissions).sampled
    }

    private static func request(in input: Bytes) -> HTTPRequest? {
        var decoder = HTTPDecoder<HTTPRequest>()
        decoder.append(input)
        return try? decoder.next()
    }

    private static let eventflit: Parser = Parser("eventflit") {
        seeds("eventflit")
    } read: { input in
        [
            SquallEventflit.Envelope(parsing: input) != nil, Grant(parsing: input) != nil,
            SquallEventflit.Member(parsing: input) != nil, request(in: input).map(APIEvent.all)?.isEmpty == false,
        ].contains(true)
    }

    private static let dataBridges: Parser = Parser("databridges") {
        seeds("databridges").map { seed in seed.firstIndex(of: 0x5b).map { seed.slice($0..<seed.count) } ?? seed }
    } read: { input in
        [
            succeeds { try OutgoingEnvelope(SquallDataBridges.Envelope(SocketIO.Event(input))).text() },
            succeeds {
                try OutgoingEnvelope(SquallDataBridges.Envelope(SocketIO.Event(input, attachments: 1, first: "x")))
                    .text()
            },
            Login.Reply(parsing: input) != nil, Identity(member: input) != nil,
            TrustToken(input, secret: "secret", at: .zero) != nil, request(in: input)?.origin(isSecure: false) != nil,
        ].contains(true)
    }

    private static let migratoryData: Parser = Parser("migratorydata") {
        seeds("migratorydata")
    } read: { input in
        var (reader, clusterMessage, count) = (SquallMigratoryData.FrameReader(input), ClusterMessage(), 0)
        while let frame = try? reader.next() {
            var again = SquallMigratoryData.FrameReader(frame.encoded)
            precondition((try? again.next())?.encoded == frame.encoded)
            count += 1
        }
        return [
            count > 0, succeeds { try clusterMessage.fill(from: input) },
            request(in: input).flatMap(Publication.init) != nil,
        ].contains(true)
    }

    private static let convertigo: Parser = Parser("convertigo") {
        seeds("convertigo") + [
            #"{"a.0":{"$regex":"(?i)^x+$"},"$or":[{"_id":{"$gt":"a"}},{"n":{"$not":{"$mod":[2,0]}}}],"a":["x"]}"#,
            #"{"a":{"$elemMatch":{"$in":[1,"x"]},"$all":["x"],"$size":1},"$nor":[{"b":{"$exists":true}}]}"#,
        ]
    } read: { input in
        let request = request(in: input) ?? HTTPRequest("POST", "/", headers: .json, body: input)
        _ = SquallConvertigo.Route(path: request.path)
        return [
            succeeds { try ChangesReply(parsing: input) }, succeeds { try MissingRevisions.all(in: input) },
            succeeds { try Draft(Multipart.Part(request)) }, succeeds { try LogBatch(Form(of: request)) },
            succeeds { try Revision(parsing: input) }, succeeds { try Requestable(input) },
            succeeds { try EndpointURL(input) },
            succeeds { try MangoSelector(JSON(checking: input)).matches(["_id": "b", "a": JSON(checking: input)]) },
        ].contains(true)
    }

    private static let bridgefy: Parser = Parser("bridgefy") {
        seeds("bridgefy")
    } read: { input in
        _ = Identifier(parsing: input)
        guard let packet = MeshPacket(input) else { return false }
        precondition(MeshPacket(packet.encoded)?.encoded == packet.encoded)
        if case .message(let envelope) = packet, envelope.hopsLeft > 0 {
            let forwarded = envelope.forwarded(by: 1, trackLimit: 2)
            precondition(forwarded.tag(at: forwarded.trackLength - 1) == 1)
        }
        return true
    }
}
