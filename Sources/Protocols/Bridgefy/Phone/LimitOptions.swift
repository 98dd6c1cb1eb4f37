import SquallCore

/// What a scenario says of a phone's ``Limits``. A profile gives those that it leaves out.
struct LimitOptions: OptionGroup {
    private enum Edition: String, CaseIterable, SettingValue {
        case classic, revised
    }

    private static let profile: Key<Profile> = Key(
        "profile", default: .standard, "The profile that gives the defaults of the five limits below")

    let profile: Profile
    private let edition: Edition
    private let hops: Int?
    private let ttl: Interval?
    private let sharingTime: Interval?
    private let propagation: Int?
    private let trackLength: Int?

    init(_ read: inout OptionReader) {
        profile = read(Self.profile)
        edition = read(
            "profile_table", default: .classic, "Which of the vendor's two tables the profile is from"
        ) { key in
            key.warning {
                guard $0.settings[Self.profile] == .realTime, $0.settings[key] == .classic else { return nil }
                return "is classic, but real_time is only in the revised table, so its row comes from there"
            }
        }
        hops = read("hops_limit", .count(atLeast: 1, atMost: 255), "The most links that the phone's own messages cross")
        ttl = read(
            "ttl", .interval,
            "How long the phone's own messages spread, from their "
                + "creation. Each phone measures this by its own wall clock"
        ) { $0.sent(in: .milliseconds(1)) }
        sharingTime = read(
            "sharing_time", .interval, "How long the phone holds a message for forwarding, from its arrival")
        propagation = read(
            "maximum_propagation", .count(atLeast: 1), "The most peers that the phone sends one message to")
        trackLength = read(
            "track_list_limit", .count(atLeast: 0, atMost: 255),
            "The most forwarders that a message names, and so is not sent back to. The oldest is removed first")
    }

    func limits(of profile: Profile) -> Limits {
        let row: (hops: Int, ttl: Int, sharing: Int, propagation: Int, track: Int) =
            switch (edition, profile) {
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
        return Limits(
            hops: hops ?? row.hops,
            // The wire has it in milliseconds.
            ttl: max(ttl ?? .seconds(row.ttl), .milliseconds(1)),
            sharingTime: sharingTime ?? .seconds(row.sharing), propagation: propagation ?? row.propagation,
            trackLength: trackLength ?? row.track)
    }
}
