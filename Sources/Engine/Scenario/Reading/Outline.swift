import SquallCore
import SquallModel

/// A scenario that has been read up to its chaos and its expectations.
struct Outline: Sendable {
    let name: String
    let tags: [String]
    var seed: UInt64
    let duration: Interval?
    let topology: Topology?
    let steps: [Step]
    let names: StepReader.Names
    /// The steps that a trace's messages stand for.
    let tracedSteps: [YAMLNode]
    let keys: Mapping
    let expected: [YAMLNode]
}
