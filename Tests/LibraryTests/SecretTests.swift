import Foundation
import SquallKit
import Testing

struct LibrarySecretTests {
    @Test func anErrorHoldsNoSecret() throws {
        let path = FileManager.default.temporaryDirectory.appending(path: "squall-test-\(UUID()).yaml").path
        defer { try? FileManager.default.removeItem(atPath: path) }
        try """
        protocol: convertigo
        duration: 1s
        nodes: {hub: {role: server, options: {sequences: {login: {login_as: user}}}}, device: {role: client}}
        timeline: [{who: device, do: call, requestable: .login, params: {user: alice, password: Zq8-marker}}]
        expect: [{who: hub, event: called, where: {params: other}}, {who: device, event: reply, where: {data: Zq8-marker}}]
        """.write(toFile: path, atomically: false, encoding: .utf8)
        let error = try #require(throws: SquallError.self) { try ScenarioFile(path).run() }
        #expect(error.description.contains("***") && !error.description.contains("Zq8"))
    }
}
