import SquallCodecs
import SquallCore
import SquallScenario

/// The servers and clients of a capture that no scenario describes.
package struct UnknownParties {
    /// Addresses that are followed at once.
    private static var limits: (servers: Int, clients: Int) { (256, 65_536) }

    private let protocolName: String
    private let server: Role
    private let client: Role

    /// Nil for a protocol that has no servers and clients.
    package init?(_ description: ProtocolDescription) {
        guard let server = description.roles.first(where: { $0.stance == .listens }),
            let client = description.roles.first(where: { $0.stance == .dials })
        else { return nil }
        protocolName = description.name
        self.server = server
        self.client = client
    }

    /// The server's options that signatures are checked with.
    package var credentialNames: [String] { server.options.map(\.name).filter(["key", "secret", "app_id"].contains) }

    /// A scenario with a node for each party that the capture may hold. `secrets` is as in ``ScenarioLoader/secrets``.
    package func scenario(credentials: [String: String], secrets: [String], _ protocols: [ProtocolDescription]) throws
        -> Scenario
    {
        let options = JSON.object(credentials.map { JSON.Member(Bytes($0), JSON($1.replacing("$", with: "$$"))) })
        let nodes: JSON = [
            "server": ["role": JSON(server.name), "count": JSON(Self.limits.servers), "options": options],
            "client": ["role": JSON(client.name), "count": JSON(Self.limits.clients)],
        ]
        let text = (["protocol": JSON(protocolName), "duration": "1s", "nodes": nodes] as JSON).encoded().text
        return try ScenarioDocument(text: text, files: [:], secrets: secrets).scenario(protocols)
    }
}
