import SquallCore
import SquallWeb

/// A server's options. A class, so that reading one copies nothing.
final class ServerOptions {
    private static let cacheCount: Key<Int> = Key(
        "max_cached_messages_per_subject", .count(atLeast: 0), default: 1000,
        "The most messages in a subject's cache. The snapshot is kept regardless"
    ).only(ClusterConfiguration.guarantees)
    private static let cacheTime: Key<Interval> = Key(
        "cache_expire_time", .interval, default: .seconds(180),
        "How long a message stays in the cache. The snapshot is kept regardless"
    ).only(ClusterConfiguration.guarantees)
    private static let sizeLimit: Key<ByteCount> = Key(
        "max_message_size", .size(limit: Publication.contentLimit), default: .kibibytes(64),
        "The largest content, before any compression; at most 8MiB")
    private static let subjectLimit: Key<Int> = Key(
        "max_subjects", .count(atLeast: 1), default: 10_000, "The most subjects of one client; further ones are denied")
    private static let keepAlive: Key<Interval> = Key(
        "keep_alive", .interval, default: .seconds(5),
        "A client that has been sent nothing for this long gets "
            + "a ping. A client that is silent for 60 s is dropped")
    private static let tokenNotice: Key<Interval> = Key(
        "token_notice", .interval, default: .seconds(60),
        "How long before a JWT expires its client is told. Notice never comes "
            + "in the first half of the token's life, and a longer one gets a warning"
    ).only(Entitlement.signs).warning { situation in
        let lifetimes = situation.options(ofRole: "client").compactMap(ClientOptions.tokenLifetime)
        guard let shortest = lifetimes.min(), situation.settings[tokenNotice] > shortest / 2 else { return nil }
        return "is cut to half of a token's life, which for some clients is \(shortest / 2); lower it"
    }
    private static let rest: Key<Bool> = Key(
        "rest_enable", .flag, default: true,
        "Whether /rest/produce and /rest/consume are served. The vendor's default is off")

    static let fields: [Field] =
        ClusterConfiguration.fields + [cacheCount.field, cacheTime.field] + Entitlement.fields + [
            tokenNotice.field, sizeLimit.field, subjectLimit.field, keepAlive.field, rest.field,
            CommonOptions.acceptQueue.field, CommonOptions.maxConnections.field, CORSPolicy.option.field,
        ] + SendBuffers.fields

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
    private let defects: [ServerDefect]

    init(_ settings: Settings) {
        (configuration, entitlement) = (ClusterConfiguration(settings), Entitlement(settings))
        cache = Archive.Limits(
            count: settings[Self.cacheCount], time: settings[Self.cacheTime], catchUp: configuration.timeout * 3)
        (sizeLimit, subjectLimit) = (settings[Self.sizeLimit], settings[Self.subjectLimit])
        (keepAlive, tokenNotice) = (settings[Self.keepAlive], settings[Self.tokenNotice])
        (servesREST, acceptQueue) = (settings[Self.rest], settings[CommonOptions.acceptQueue])
        maxConnections = settings[CommonOptions.maxConnections] ?? .max
        cors = CORSPolicy(settings)
        defects = ServerDefect.chosen(in: settings)
    }

    /// Well over the size limit, so that a message that is over it can be read and answered.
    var readLimit: ByteCount { ByteCount(sizeLimit.bytes + ByteCount.mebibytes(1).bytes) }

    func has(_ defect: ServerDefect) -> Bool { !defects.isEmpty && defects.contains(defect) }
}
