import SquallCodecs
import SquallCore

/// Leave for one socket to join one channel, or to sign in: what an auth endpoint answers.
struct Grant {
    let auth: Bytes
    /// The `channel_data` or the `user_data` that the signature covers.
    let data: Bytes?

    init(auth: Bytes, data: Bytes?) {
        self.auth = auth
        self.data = data
    }

    /// `member` counts only on a presence channel.
    init(_ credentials: Credentials, socketID: Bytes, channel: Bytes, member: Member) {
        data = ChannelKind(of: channel) == .presence ? member.json.encoded() : nil
        auth = credentials.authorization(socketID: socketID, channel: channel, channelData: data)
    }

    init(_ credentials: Credentials, socketID: Bytes, userData: Bytes) {
        self.init(auth: credentials.authorization(socketID: socketID, userData: userData), data: userData)
    }

    init?(parsing body: Bytes) {
        guard let json = try? JSON(parsing: body), let auth = json["auth"]?.string else { return nil }
        self.init(auth: auth, data: (json["channel_data"] ?? json["user_data"])?.string)
    }

    /// With a `channel` too, this is the data of a `subscribe`.
    func json(channel: Bytes? = nil) -> JSON {
        JSON(members: [
            "channel": channel.map(JSON.string), "auth": .string(auth), "channel_data": data.map(JSON.string),
        ])
    }

    var signIn: JSON { ["auth": .string(auth), "user_data": .string(data ?? Bytes())] }
}
