import SquallCodecs
import SquallCore

/// The data of a `subscribe`, an `unsubscribe` or a `signin`. A member that is no string counts as absent.
struct SocketRequest {
    private(set) var channel: Bytes?
    private(set) var auth: Bytes?
    private(set) var channelData: Bytes?
    private(set) var userData: Bytes?
    /// True for a channel of any type.
    private(set) var hasChannel: Bool = false

    private init() {}

    /// It has nothing unless the data is an object.
    init(parsing data: Bytes) {
        let isObject = JSONMembers.read(data) { key, value in
            if key.equals("channel", in: data) {
                channel = value.string(in: data)
                hasChannel = true
            } else if key.equals("auth", in: data) {
                auth = value.string(in: data)
            } else if key.equals("channel_data", in: data) {
                channelData = value.string(in: data)
            } else if key.equals("user_data", in: data) {
                userData = value.string(in: data)
            }
        }
        if !isObject { self = SocketRequest() }
    }

    /// Some libraries send an empty text for none.
    var givenChannelData: Bytes? { channelData.flatMap { $0.isEmpty ? nil : $0 } }

    /// The data that names a channel and no more.
    static func data(naming channel: Bytes) -> Bytes { #"{"channel":\#(jsonString: channel)}"# }
}
