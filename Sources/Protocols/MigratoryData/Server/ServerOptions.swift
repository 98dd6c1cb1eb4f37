import SquallCore
import SquallWeb

/// A server's options. A class, so that reading one copies nothing.
final class ServerOptions: OptionGroup {
    let configuration: ClusterConfiguration
    let entitlement: Entitlement
    let cache: Archive.Limits
    let sizeLimit: ByteCount
    let subjectLimit: Int
    let keepAlive: Interval
    let tokenNotice: Interval
    let servesREST: Bool
    let acceptQueue: Int?
    let maxConnections: Int
    let cors: CORSPolicy
    let buffers: SendBuffers
    private let defects: [ServerDefect]

    init(_ read: inout OptionReader) {
        configuration = ClusterConfiguration(&read)
        let cacheCount: Int = read(
            "max_cached_messages_per_subject", .count(atLeast: 0), default: 1000,
            "The most messages in a subject's cache. The snapshot is kept regardless"
        ) { $0.only(ClusterConfiguration.guarantees) }
        let cacheTime: Interval = read(
            "cache_expire_time", .interval, default: .seconds(180),
            "How long a message stays in the cache. The snapshot is kept regardless"
        ) { $0.only(ClusterConfiguration.guarantees) }
        cache = Archive.Limits(count: cacheCount, time: cacheTime, catchUp: configuration.timeout * 3)
        entitlement = Entitlement(&read)
        tokenNotice = read(
            "token_notice", .interval, default: .seconds(60),
            "How long before a JWT expires its client is told. Notice never comes "
                + "in the first half of the token's life, and a longer one gets a warning"
        ) { key in
            key.only(Entitlement.signs).warning { situation in
                let lifetimes = situation.options(ofRole: "client").compactMap(ClientOptions.tokenLifetime)
                guard let shortest = lifetimes.min(), situation.settings[key] > shortest / 2 else { return nil }
                return "is cut to half of a token's life, which for some clients is \(shortest / 2); lower it"
            }
        }
        sizeLimit = read(
            "max_message_size", .size(limit: Publication.contentLimit), default: .kibibytes(64),
            "The largest content, before any compression; at most 8MiB")
        subjectLimit = read(
            "max_subjects", .count(atLeast: 1), default: 10_000,
            "The most subjects of one client; further ones are denied")
        keepAlive = read(
            "keep_alive", .interval, default: .seconds(5),
            "A client that has been sent nothing for this long gets "
                + "a ping. A client that is silent for 60 s is dropped")
        servesREST = read(
            "rest_enable", .flag, default: true,
            "Whether /rest/produce and /rest/consume are served. The vendor's default is off")
        acceptQueue = read(CommonOptions.acceptQueue)
        maxConnections = read(CommonOptions.maxConnections) ?? .max
        cors = CORSPolicy(&read)
        buffers = SendBuffers(&read)
        defects = ServerDefect.chosen(in: read.settings)
    }

    /// Well over the size limit, so that a message that is over it can be read and answered.
    var readLimit: ByteCount { ByteCount(sizeLimit.bytes + ByteCount.mebibytes(1).bytes) }

    func has(_ defect: ServerDefect) -> Bool { !defects.isEmpty && defects.contains(defect) }
}
