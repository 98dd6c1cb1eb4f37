/// Identifies a quantity that nodes give samples of.
@usableFromInline package struct Gauge: Hashable, Sendable {
    package let key: Int
    /// Whether each node's own sum is kept too.
    package let isByNode: Bool

    package init(_ name: String, isByNode: Bool = false) { (key, self.isByNode) = (Fingerprint(name).key, isByNode) }
}

/// A metric that only some runs have: one of a protocol's own, or of the radio.
package struct Measure: Hashable, Sendable {
    package enum Fold: Sendable {
        case total, mean, max
        /// The total, divided by `delivered`.
        case perDelivery
        /// The highest total of any one node.
        case busiestNode
        /// The total of samples that raise and lower it, since the start of the run whatever the window.
        case level
    }

    package let name: String
    package let help: String
    package let gauge: Gauge
    package let fold: Fold
    package let unit: Metric.Unit

    package init(_ name: String, _ help: String, _ fold: Fold = .total, of gauge: Gauge, in unit: Metric.Unit = .count)
    {
        (self.name, self.help, self.gauge, self.fold, self.unit) = (name, help, gauge, fold, unit)
    }
}

extension Gauge {
    package static let contacts: Gauge = Gauge("contacts")
    package static let links: Gauge = Gauge("links")
    package static let transmissions: Gauge = Gauge("transmissions", isByNode: true)
    package static let airtime: Gauge = Gauge("airtime", isByNode: true)
    package static let energy: Gauge = Gauge("energy", isByNode: true)
}

extension RadioEnvironment {
    package var measures: [Measure] {
        let common = [
            Measure("contacts", "Times that two radios came into range", of: .contacts),
            Measure("links", "Links that came into use", of: .links),
            Measure(
                "transmissions", "Copies of applications' messages that were handed to a radio", of: .transmissions),
            Measure("transmissions.max", "The same, of the busiest node", .busiestNode, of: .transmissions),
            Measure("transmissions.per_delivery", "The same, for each delivery", .perDelivery, of: .transmissions),
        ]
        guard bluetooth != nil else { return common }
        return common + [
            Measure("airtime", "Time spent transmitting", of: .airtime, in: .time),
            Measure("airtime.max", "The same, of the busiest node", .busiestNode, of: .airtime, in: .time),
            Measure("energy", "What transmitting and listening took", of: .energy, in: .energy),
            Measure("energy.max", "The same, of the busiest node", .busiestNode, of: .energy, in: .energy),
        ]
    }
}
