import SquallCore

/// How a run went over time, in a size that depends neither on its length nor on its number of nodes.
package struct ChartData: Sendable {
    package let series: Series
    package let servers: Breakdown
    /// Of the nodes that are no servers.
    package let groups: Breakdown
    /// In the order of ``Outcome/faults``.
    package let faults: [FaultTimeline]
    /// Nil if no node has a radio.
    package var map: MeshMap?

    package init(series: Series, servers: Breakdown, groups: Breakdown, faults: [FaultTimeline]) {
        self.series = series
        self.servers = servers
        self.groups = groups
        self.faults = faults
    }
}

/// Metrics for each interval of a run. The last interval ends with the run, and so may be shorter.
package struct Series: Sendable {
    package struct Column: Sendable {
        package let metric: Metric
        /// Nil for a statistic of no samples.
        package let values: [Double?]

        package init(_ metric: Metric, _ values: [Double?]) { (self.metric, self.values) = (metric, values) }
    }

    package let interval: Interval
    package let columns: [Column]

    package init(interval: Interval, columns: [Column]) { (self.interval, self.columns) = (interval, columns) }
}

/// A few metrics for each of some servers or groups, over the intervals of the run's ``Series``.
package struct Breakdown: Sendable {
    package struct Part: Sendable {
        package let name: String
        package let columns: [Series.Column]

        package init(_ name: String, _ columns: [Series.Column]) { (self.name, self.columns) = (name, columns) }
    }

    package let parts: [Part]
    /// How many more there was no room for.
    package let omitted: Int

    package init(_ parts: [Part], omitted: Int) { (self.parts, self.omitted) = (parts, omitted) }
}

/// When one fault step was in force, and how clients got over it.
package struct FaultTimeline: Sendable {
    /// Rising. One that nothing ended reaches to ``Instant/never``.
    package let spans: [ClosedRange<Instant>]
    /// The samples of `recovery` that are charged to it.
    package let recovery: Histogram

    package init(spans: [ClosedRange<Instant>], recovery: Histogram) { (self.spans, self.recovery) = (spans, recovery) }
}

/// Where some of the radios were, and which of them were linked, at even intervals and at the end.
package struct MeshMap: Sendable {
    package struct Frame: Sendable {
        package let time: Instant
        /// Like `delivered`, in the order of the map's nodes. Empty where a trace of contacts stands in for places.
        package var places: [Point] = []
        /// The messages that have reached each application so far.
        package var delivered: [Int] = []
        /// Those that are offline or have crashed. Like the ends of links, they are positions among the map's nodes.
        package var down: [Int] = []
        package var links: [(Int, Int)] = []
        /// Links between the map's nodes that there was no room for.
        package var omittedLinks: Int = 0

        package init(at time: Instant) { self.time = time }
    }

    package let nodes: NodeSet
    /// How many nodes have a radio.
    package let population: Int
    package let frames: [Frame]

    package init(nodes: NodeSet, population: Int, frames: [Frame]) {
        (self.nodes, self.population, self.frames) = (nodes, population, frames)
    }
}
