/// Code that a scenario gave a node to run did not return. That ends the run.
package struct Hang: Sendable {
    /// How long one call of a scenario's own code may take.
    package static var patience: Interval { .seconds(3) }

    /// What did not return.
    package let code: String
    package let node: String
    package let time: Instant
}
