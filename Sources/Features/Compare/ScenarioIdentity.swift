import SquallCore
import SquallReport

/// What a report says of which scenario it is about. A file's name is not enough, since two scenarios may share one, and
/// nor can the text be asked to stay the same, since its edits are what is compared.
struct ScenarioIdentity: Sendable {
    let id: String
    let name: String
    let file: String
    let isCapture: Bool
    /// Each is nil where the report does not tell.
    private let protocols: Set<String>?
    private let groups: Set<String>?
    private let actions: Set<String>?
    private let checks: Set<String>?

    /// `rules` are the ids of those that a run was judged by.
    init(_ scenario: StoredScenario, rules: [String] = [], isCapture: Bool = false) {
        func set(_ words: [String]) -> Set<String>? { words.isEmpty ? nil : Set(words) }
        id = scenario.id
        name = scenario.name
        file = FilePath(scenario.file).normal.text
        self.isCapture = isCapture
        // In the runs of release 0.1.0, only the rules name the protocols.
        let families = rules.map { String($0.prefix { $0 != "." }) }
        protocols = set(scenario.protocols) ?? set(families.filter { !Self.sharedRuleFamilies.contains($0) })
        groups = set(scenario.groups.map { "\($0.name) \($0.role)" })
        actions = set(scenario.actions)
        checks = set(scenario.checks)
    }

    private static var sharedRuleFamilies: Set<String> { ["http", "websocket", "script"] }

    /// Why the two are not one scenario before and after a change, or nil if they are.
    func objection(to other: ScenarioIdentity) -> String? {
        if let protocols, let others = other.protocols, protocols.isDisjoint(with: others) {
            return "their protocols differ"
        }
        // A capture has no scenario, and its name says only when it was made.
        guard !isCapture || !other.isCapture else { return nil }
        if let groups, let others = other.groups, groups.isDisjoint(with: others) { return "their nodes differ" }
        let isSameFile = file == other.file
        // Adding to a file, or taking from it, leaves it the scenario that it was.
        func differ(_ mine: Set<String>?, _ theirs: Set<String>?) -> Bool {
            guard let mine, let theirs else { return false }
            return isSameFile ? !mine.isSubset(of: theirs) && !theirs.isSubset(of: mine) : mine != theirs
        }
        let differences = [
            ("files", !isSameFile), ("names", name != other.name), ("nodes", differ(groups, other.groups)),
            ("steps", differ(actions, other.actions)), ("expectations", differ(checks, other.checks)),
        ].filter(\.1).map(\.0)
        guard differences.count > 1, let last = differences.last else { return nil }
        return "their \(differences.dropLast().joined(separator: ", ")) and \(last) differ"
    }
}
