extension Int {
    /// "1 node", "2 nodes".
    package func of(_ noun: String) -> String { "\(self) \(noun)\(self == 1 ? "" : "s")" }
}
