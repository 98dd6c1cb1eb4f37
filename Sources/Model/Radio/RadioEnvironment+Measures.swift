import SquallCore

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
