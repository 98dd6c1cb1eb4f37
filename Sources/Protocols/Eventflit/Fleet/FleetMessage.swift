import SquallCodecs
import SquallCore

/// Something that a server's sockets hold, and that the rest of its fleet must know of.
enum Holding: Hashable, QuickHashable {
    /// Its value is the number of sockets, or just 1 where nobody is told of counts.
    case channel(Bytes)
    /// Its value is the user's info.
    case member(Bytes, in: Bytes)
    /// A user who has signed in.
    case user(Bytes)
}

/// An application's event on its way to subscribers.
struct Publication {
    let channel: Bytes
    let name: Bytes
    let data: Bytes
    /// For a client event: the user that it is from, which is empty off presence channels.
    var user: Bytes?
    /// The socket that is not to get it.
    var socketID: Bytes?
}

/// What the servers of a fleet tell each other, each as a JSON object that names its sender.
enum FleetMessage {
    /// All that a server holds, and the events of its cache with how long each has left.
    typealias Inventory = (holdings: [(Holding, JSON)], cache: [(Publication, Interval)])

    /// The sender has subscribed, and wants each other server's `state`.
    case hello(Inventory)
    case state(Inventory)
    /// Without a value, the sender holds that no more.
    case change(Holding, JSON?)
    /// The number counts the sender's events.
    case event(Publication, number: Int)
    case terminate(user: Bytes)
    case heartbeat
    /// This server has fallen silent, so all that it held is gone.
    case dead(Bytes)

    func encoded(from sender: Bytes) -> Bytes {
        let (type, fields): (JSON, JSON) =
            switch self {
            case .hello(let inventory): ("hello", Self.json(inventory))
            case .state(let inventory): ("state", Self.json(inventory))
            case .change(let holding, let value): ("change", holding.json(value: value))
            case .event(let event, let number): ("event", event.json(adding: "number", number))
            case .terminate(let user): ("terminate", ["user_id": .string(user)])
            case .heartbeat: ("heartbeat", [:])
            case .dead(let server): ("dead", ["server": .string(server)])
            }
        return JSON.object([JSON.Member("type", type), JSON.Member("from", .string(sender))] + (fields.members ?? []))
            .encoded()
    }

    /// Nil for what is no such message, as another user of a real Redis may publish.
    static func decode(_ text: Bytes) -> (message: FleetMessage, sender: Bytes)? {
        guard let json = try? JSON(parsing: text), let sender = json["from"]?.string else { return nil }
        let message: FleetMessage? =
            switch json["type"]?.string {
            case "hello": .hello(inventory(in: json))
            case "state": .state(inventory(in: json))
            case "change": Holding(json).map { .change($0, json["value"]) }
            case "event": Publication(json).map { .event($0, number: json["number"]?.integer ?? 0) }
            case "terminate": json["user_id"]?.string.map { .terminate(user: $0) }
            case "heartbeat": .heartbeat
            case "dead": json["server"]?.string.map(FleetMessage.dead)
            default: nil
            }
        return message.map { ($0, sender) }
    }

    private static func json(_ inventory: Inventory) -> JSON {
        [
            "holdings": .array(inventory.holdings.map { $0.json(value: $1) }),
            "cache": .array(inventory.cache.map { $0.json(adding: "ttl_ms", $1.wholeMilliseconds) }),
        ]
    }

    private static func inventory(in json: JSON) -> Inventory {
        let holdings = json["holdings"]?.elements?.compactMap { entry in
            Holding(entry).map { ($0, entry["value"] ?? .null) }
        }
        let cache = json["cache"]?.elements?.compactMap { entry in
            Publication(entry).map { ($0, Interval(seconds: Double(entry["ttl_ms"]?.integer ?? 0) / 1000)) }
        }
        return (holdings ?? [], cache ?? [])
    }
}

extension Holding {
    fileprivate init?(_ json: JSON) {
        switch (json["channel"]?.string?.compacted, json["user_id"]?.string?.compacted) {
        case (let channel?, nil): self = .channel(channel)
        case (let channel?, let user?): self = .member(user, in: channel)
        case (nil, let user?): self = .user(user)
        case (nil, nil): return nil
        }
    }

    fileprivate func json(value: JSON?) -> JSON {
        switch self {
        case .channel(let channel): JSON(members: ["channel": .string(channel), "value": value])
        case .member(let user, let channel):
            JSON(members: ["channel": .string(channel), "user_id": .string(user), "value": value])
        case .user(let user): JSON(members: ["user_id": .string(user), "value": value])
        }
    }
}

extension Publication {
    fileprivate init?(_ json: JSON) {
        guard let channel = json["channel"]?.string, let name = json["event"]?.string, let data = json["data"]?.string
        else { return nil }
        self.init(
            channel: channel, name: name, data: data, user: json["user_id"]?.string, socketID: json["socket_id"]?.string
        )
    }

    fileprivate func json(adding key: Bytes, _ number: Int) -> JSON {
        JSON(members: [
            "channel": .string(channel), "event": .string(name), "data": .string(data),
            "user_id": user.map(JSON.string),
            "socket_id": socketID.map(JSON.string), key: JSON(number),
        ])
    }
}
