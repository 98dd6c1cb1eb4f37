import SquallCodecs
import SquallCore

/// The data of `connection_established`.
struct Greeting {
    private(set) var socketID: Bytes?
    /// In seconds.
    private(set) var activityTimeout: Int?

    init(socketID: Bytes?, activityTimeout: Int?) {
        self.socketID = socketID
        self.activityTimeout = activityTimeout
    }

    /// It has nothing unless the data is an object.
    init(parsing data: Bytes) {
        let isObject = JSONMembers.read(data) { key, value in
            if key.equals("socket_id", in: data) { socketID = value.string(in: data) }
            if key.equals("activity_timeout", in: data) { activityTimeout = value.anyInteger(in: data) }
        }
        if !isObject { self = Greeting(socketID: nil, activityTimeout: nil) }
    }

    /// The timeout as clients take it, which is at least a second.
    var silence: Interval? { activityTimeout.map { Interval(seconds: Double(max($0, 1))) } }

    var data: Bytes {
        let id = socketID ?? Bytes()
        guard let activityTimeout else { return #"{"socket_id":\#(jsonString: id)}"# }
        return #"{"socket_id":\#(jsonString: id),"activity_timeout":\#(activityTimeout)}"#
    }
}
