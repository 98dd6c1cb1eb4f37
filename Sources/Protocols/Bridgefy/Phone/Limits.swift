import SquallCore

enum Profile: String, CaseIterable, SettingValue {
    case standard
    case highDensity = "high_density_network"
    case sparse = "sparse_network"
    case longReach = "long_reach"
    case shortReach = "short_reach"
    /// Only the revised table has it.
    case realTime = "real_time"
}

/// How far a phone lets messages spread. The first two travel with each of its own, and the rest hold for all that it carries.
struct Limits {
    private enum Edition: String, CaseIterable, SettingValue {
        case classic, revised
    }

    static let profile: Key<Profile> = Key(
        "profile", default: .standard, "The profile that gives the defaults of the five limits below")
    private static let edition: Key<Edition> = Key(
        "profile_table", default: .classic, "Which of the vendor's two tables the profile is from"
    ).warning {
        guard $0.settings[profile] == .realTime, $0.settings[edition] == .classic else { return nil }
        return "is classic, but real_time is only in the revised table, so its row comes from there"
    }
    private static let hops: Key<Int?> = Key(
        "hops_limit", .count(atLeast: 1, atMost: 255), "The most links that the phone's own messages cross")
    private static let ttl: Key<Interval?> = Key(
        "ttl", .interval,
        "How long the phone's own messages spread, from their "
            + "creation. Each phone measures this by its own wall clock"
    ).sent(in: .milliseconds(1))
    private static let sharingTime: Key<Interval?> = Key(
        "sharing_time", .interval, "How long the phone holds a message for forwarding, from its arrival")
    private static let propagation: Key<Int?> = Key(
        "maximum_propagation", .count(atLeast: 1), "The most peers that the phone sends one message to")
    private static let trackLength: Key<Int?> = Key(
        "track_list_limit", .count(atLeast: 0, atMost: 255),
        "The most forwarders that a message names, and so is not sent back to. The oldest is removed first")
    static let fields: [Field] = [
        profile.field, edition.field, hops.field, ttl.field, sharingTime.field, propagation.field, trackLength.field,
    ]

    let hops: Int
    let ttl: Interval
    let sharingTime: Interval
    let propagation: Int
    let trackLength: Int

    init(_ profile: Profile, _ options: Settings) {
        let row: (hops: Int, ttl: Int, sharing: Int, propagation: Int, track: Int) =
            switch (options[Self.edition], profile) {
            case (.classic, .standard): (100, 86_400, 15_000, 200, 50)
            case (.classic, .highDensity): (50, 3600, 10_000, 50, 50)
            case (.classic, .sparse): (100, 302_400, 10_000, 250, 50)
            case (.classic, .longReach): (250, 604_800, 15_000, 1000, 50)
            case (.classic, .shortReach): (50, 1800, 10_000, 50, 50)
            case (.revised, .standard): (50, 43_200, 8000, 150, 64)
            case (.revised, .highDensity): (30, 1800, 5000, 30, 100)
            case (.revised, .sparse): (100, 302_400, 5000, 250, 64)
            case (.revised, .longReach): (20, 259_200, 10_000, 300, 64)
            case (.revised, .shortReach): (20, 900, 5000, 25, 25)
            case (_, .realTime): (15, 300, 300, 20, 64)
            }
        hops = options[Self.hops] ?? row.hops
        // The wire has it in milliseconds.
        ttl = max(options[Self.ttl] ?? .seconds(row.ttl), .milliseconds(1))
        sharingTime = options[Self.sharingTime] ?? .seconds(row.sharing)
        propagation = options[Self.propagation] ?? row.propagation
        trackLength = options[Self.trackLength] ?? row.track
    }
}
