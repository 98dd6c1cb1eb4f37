/// What one program left at the end of a run.
package struct ProgramOutcome: Sendable {
    package let node: String
    /// As it would be typed.
    package var command: String
    package var lastLines: [String]
    /// The messages of the warnings about it.
    package var remarks: [String] = []
    package let whyNotRepeatable: String?

    package init(node: String, command: String, lastLines: [String], whyNotRepeatable: String?) {
        self.node = node
        self.command = command
        self.lastLines = lastLines
        self.whyNotRepeatable = whyNotRepeatable
    }
}
