import SquallCore
import SquallScenario
import TestSupport
import Testing

struct TabTests {
    private static let rest =
        "\nprotocol: eventflit\n\t\nduration: 1s\t\nnodes:\n \t \n\t# The hub.\n  hub: {role: server}\n\t"

    /// Each file has stray tabs elsewhere too.
    @Test(arguments: [
        ("name: a\n\t\n  b", "a\nb"),
        ("name:\ta\tb", "a\tb"),
        ("name: \"a\n\t\n\t# b\"", "a\n# b"),
        ("name: |-\n  a\n  \t\n  \t# b\n  \tc", "a\n\t\n\t# b\n\tc"),
        ("name: |-\n\t\n  a\n\t\n  b\n\t# A comment.", "\na\n\nb"),
        ("name: |\n  a\n  \t", "a\n\t\n"),
    ])
    func aTabIsTextOnlyWithinText(text: String, name: String) throws {
        let scenario = try load(text + Self.rest)
        #expect(scenario.diagnostics.map(\.message) == [] && scenario.plan?.name == name)
    }

    @Test func aTabThatYAMLForbidsIsNamed() throws {
        let messages = try load("tags:\n-\ta" + Self.rest).diagnostics.map(\.message)
        #expect(messages.count == 1 && messages[0].hasSuffix("type a space in place of this tab"))
    }
}
