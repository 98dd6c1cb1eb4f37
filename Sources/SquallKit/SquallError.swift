import SquallCore

/// Why a ``World`` or a ``ScenarioFile`` did not pass.
public struct SquallError: Error {
    /// Each is a mistake in what was asked for, a broken rule or a failed expectation.
    public let problems: [String]

    init(_ problems: [String]) { self.problems = problems }
}

extension SquallError: CustomStringConvertible {
    public var description: String { problems.joined(separator: "\n") }
}

extension Violation {
    func problem(among nodes: NodeDirectory) -> String { "\(rule.id): \(account(among: nodes))" }
}
