import SquallCore

/// What `chaos:` asks for, with the defaults filled in.
struct Chaos {
    /// Nodes of one group that faults may strike.
    struct Target {
        let nodes: NodeSet
        let faults: [FaultKind]
        /// Groups that share one are struck one node at a time, with this much between.
        let turnTaking: (kin: String, rest: Interval)?
    }

    let targets: [Target]
    /// The mean time from one fault to the next.
    let gap: Interval
    let atOnce: Int
    let longest: Interval
    /// No fault is in force from then on.
    let quiet: Instant
}

/// What `chaos:` stands for with one seed, as YAML that could have been written by hand.
struct DrawnChaos {
    var steps: [YAMLNode] = []
    var expectations: [YAMLNode] = []
}
