import SquallCore

/// A checked scenario, ready to run with one seed.
package struct Plan: Sendable {
    package var name: String
    package var tags: [String]
    package var seed: UInt64
    package var duration: Interval
    package var topology: Topology
    package var steps: [Step]
    package var expectations: [Expectation]
    /// What must be masked in all that is told of its run.
    package var secrets: Secrets

    package init(
        name: String, tags: [String], seed: UInt64, duration: Interval, topology: Topology, steps: [Step],
        expectations: [Expectation], secrets: Secrets
    ) {
        self.name = name
        self.tags = tags
        self.seed = seed
        self.duration = duration
        self.topology = topology
        self.steps = steps
        self.expectations = expectations
        self.secrets = secrets
    }

    /// The last moment of the run. What is due then still happens.
    package var end: Instant { Instant(duration) }

    /// Every node that a fault of this kind could hit.
    package func nodes(hitBy kind: FaultKind) -> NodeSet {
        steps.filter { $0.fault?.kind == kind }.reduce(NodeSet()) { nodes, step in
            nodes.union(step.who.isConstant ? step.who.sample.candidates : topology.directory.everyone)
        }
    }
}
