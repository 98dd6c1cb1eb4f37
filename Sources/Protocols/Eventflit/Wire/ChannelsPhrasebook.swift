import SquallCore
import SquallParts
import SquallWire

/// What a scripted peer knows of the protocol.
struct ChannelsPhrasebook: Phrasebook {
    let credentials: Credentials

    func values(in greeting: Bytes) -> [(name: Bytes, value: Bytes)] {
        guard let dialect = Envelope(parsing: greeting)?.dialect else { return [] }
        return [(name: Bytes("dialect"), value: Bytes(dialect.rawValue))]
    }

    func pong(for text: Bytes, from side: Conversation.Side) -> Bytes? {
        guard let message = Envelope(parsing: text), message.type == .ping, let dialect = message.dialect else {
            return nil
        }
        return Outgoing(.pong, in: dialect, quoted: side == .server).text
    }

    /// Adds `auth` to the data of a `subscribe` or a `signin`.
    func signed(_ text: Bytes, greeting: Bytes, isForged: Bool) -> Bytes? {
        guard let message = Envelope(parsing: text), let members = message.json.members else { return nil }
        let socketID = Envelope(parsing: greeting)?.json["socket_id"]?.string ?? Bytes()
        let auth = (isForged ? credentials.forged : credentials).authorization(
            socketID: socketID, request: message.json)
        let data = JSON.object(members + [JSON.Member("auth", .string(auth))])
        return Outgoing(event: message.event, channel: message.channel, data: data.encoded(), quoted: false).text
    }

    func signedTarget(of request: HTTPRequest, at time: Interval, isForged: Bool) -> Bytes {
        (isForged ? credentials.forged : credentials).signedTarget(of: request, at: time)
    }
}
