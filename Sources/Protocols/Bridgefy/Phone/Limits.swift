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
    let hops: Int
    let ttl: Interval
    let sharingTime: Interval
    var propagation: Int
    let trackLength: Int
}
