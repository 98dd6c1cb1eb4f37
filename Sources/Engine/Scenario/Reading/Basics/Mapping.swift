import SquallCore

/// A mapping whose keys have been checked.
struct Mapping: Sendable {
    let node: YAMLNode
    /// What it describes, for messages: "a step".
    let subject: String
    /// Keys that an unknown key was probably meant to be, which need not be reported as missing too.
    var misspelt: Set<String> = []

    subscript(key: String) -> YAMLNode? { node[key] }

    func position(of key: String) -> SourcePosition? { node.entry(key)?.position }
}
