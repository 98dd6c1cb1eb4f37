import SquallCore
import SquallModel
import SquallScenario
import Synchronization

/// The secrets of all scenarios that the command has read, for text that belongs to no one run: its own arguments, its
/// errors and the last words of a worker.
enum KnownSecrets {
    private struct State {
        var secrets: Secrets = Secrets()
        /// The parameters and paths whose values are secrets.
        var settings: Set<String> = []
    }

    private static let state: Mutex<State> = Mutex(State())

    static var isEmpty: Bool { state.withLock { $0.secrets.values.isEmpty } }

    static func add(of scenarios: [Scenario]) {
        state.withLock { $0.secrets.add(scenarios.flatMap(\.secrets.values.all)) }
    }

    static func add(setting name: String, values: [String]) {
        state.withLock { state in
            state.settings.insert(name)
            state.secrets.add(values.flatMap(Secrets.spellings))
        }
    }

    static func masking(_ text: String) -> String { state.withLock { $0.secrets.masking(text, .known) } }

    /// `NAME=VALUE`, or `NAME=...` if the value is a secret or holds one.
    static func shown(_ name: String, _ value: String) -> String {
        let isSecret = state.withLock { $0.settings.contains(name) || $0.secrets.masking(value) != value }
        return masking(name) + "=" + (isSecret ? Secrets.placeholder : value)
    }

    /// Of one of ``Arguments/words(without:)``.
    static func shown(word: String) -> String {
        let parts = word.split(separator: "=", maxSplits: 2, omittingEmptySubsequences: false).map(String.init)
        guard parts.count == 3, ([Suite.set] + Grid.options).contains(where: { $0.name == parts[0] }) else {
            return word
        }
        return parts[0] + "=" + shown(parts[1], parts[2])
    }
}
