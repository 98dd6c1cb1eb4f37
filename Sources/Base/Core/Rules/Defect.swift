/// The known bugs that a scenario can switch on in a role. Each proves that some rule can fail.
public protocol Defect: CaseIterable, RawRepresentable<String> {
    var description: DefectDescription { get }
}

public struct DefectDescription: Sendable {
    public let name: String
    public let help: String
    /// The rule that catches it.
    public let rule: Rule

    public init(_ defect: some RawRepresentable<String>, _ help: String, breaks rule: Rule) {
        name = defect.rawValue
        self.help = help
        self.rule = rule
    }
}

extension Defect {
    public static var descriptions: [DefectDescription] { allCases.map(\.description) }

    /// Those that the scenario switched on in the node with these options.
    public static func chosen(in options: Settings) -> [Self] { options.defects.compactMap(Self.init(rawValue:)) }
}
