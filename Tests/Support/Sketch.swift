/// The text of a scenario with these nodes and steps, each step without its braces.
package func sketch(_ protocolName: String, _ nodes: String, for duration: String, _ steps: [String], expect: [String])
    -> String
{
    """
    protocol: \(protocolName)
    duration: \(duration)
    nodes: {\(nodes)}
    expect: [\(expect.joined(separator: ", "))]
    timeline: [\(steps.map { "{\($0)}" }.joined(separator: ",\n  "))]
    """
}

extension Play {
    /// Those of the node's errors.
    package func codes(_ node: String) -> [String] { events("error", of: node).map { $0["code"] } }
}
