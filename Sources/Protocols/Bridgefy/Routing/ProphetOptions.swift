import SquallCore

/// The parameters of ``Prophet``, under the RFC's names.
struct ProphetOptions: OptionGroup {
    private enum Transitivity: String, CaseIterable, SettingValue {
        case max, sum
    }

    static let key: Key<Settings?> = Key("prophet", .record(fields), "The parameters of PRoPHET")

    let gamma: Double
    let timeUnit: Interval
    private let encounterMax: Double
    private let encounterFirst: Double
    private let firstThreshold: Double
    private let delta: Double
    private let beta: Double
    private let transitivity: Transitivity
    private let typicalInterval: Interval

    init(_ read: inout OptionReader) {
        func share(_ name: String, atLeast least: Double = 0, default value: Double, _ help: String) -> Double {
            read(name, .number(atLeast: least), default: value, help) { key in
                key.checking(as: .error) { $0.settings[key] > 1 ? ["is a share; write a number up to 1"] : [] }
            }
        }
        encounterMax = share(
            "p_encounter_max", default: 0.7, "The most that one meeting closes of the gap to certainty")
        encounterFirst = share("p_encounter_first", default: 0.5, "The predictability after a first meeting")
        firstThreshold = share(
            "p_first_threshold", default: 0.1, "The predictability below which a meeting counts as a first one")
        delta = share("delta", default: 0.01, "How far below 1 predictabilities stay")
        beta = share("beta", default: 0.9, "The weight of what a peer can deliver")
        transitivity = read(
            "transitivity", default: .max,
            "Whether a way through a peer replaces a lower predictability, as in the RFC, or adds to it, as in the first PRoPHET"
        )
        gamma = share("gamma", atLeast: 0.001, default: 0.999, "What is left of a predictability after one time unit")
        timeUnit = read("time_unit", .interval, default: .seconds(30), "The time that gamma is for")
        typicalInterval = read(
            "typical_interval", .interval, default: .seconds(1800),
            "The usual time between two phones' meetings. One that comes sooner counts for less")
    }

    /// Whether no meeting can lower a predictability.
    var meetingsOnlyRaise: Bool { firstThreshold <= encounterFirst }

    /// That of a peer that has just been met. `interval` is nil if it never was before.
    func predictability(after old: Double, unmetFor interval: Interval?) -> Double {
        guard old >= firstThreshold, old > 0 else { return encounterFirst }
        let weight = encounterMax * min(1, (interval ?? typicalInterval).seconds / typicalInterval.seconds)
        return old + max(0, 1 - delta - old) * weight
    }

    /// That of a user whom a peer reaches. `throughPeer` is the product of the predictabilities of the two hops.
    func predictability(after old: Double, throughPeer: Double) -> Double {
        switch transitivity {
        case .max: max(old, throughPeer * beta)
        case .sum: old + (1 - old) * throughPeer * beta
        }
    }
}
