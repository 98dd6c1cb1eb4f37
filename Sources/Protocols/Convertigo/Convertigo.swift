import SquallCore
import SquallWeb

/// Convertigo: calls with a cache, and databases on the device that replicate by CouchDB's protocol.
public enum Convertigo {
    /// For a list of protocols, or a `Blueprint`.
    public static let description: ProtocolDescription = ProtocolDescription(
        "convertigo", "Calls over HTTP, and offline databases that replicate as CouchDB does",
        roles: [SquallConvertigo.Server.role, SquallConvertigo.Client.role, peer]
    ).judged(
        by: RuleChecking(
            rules, checker: { _ in ConvertigoChecker() }, interpreter: { ConvertigoInterpreter($0) }),
        measures: [
            Measure(
                "diverged", "Documents whose leaves differ between a client and its server", .level,
                of: ReplicaSet.diverged)
        ]
    ).checked(by: captureRequirements).explored(by: .convertigo)

    private static let rules: [(number: Int, rule: Rule)] = WebRule.entries + ConvertigoRule.entries

    private static let peer: Role = ScriptedPeer.role(
        server: SquallConvertigo.Server.role.name, options: [], rules: rules.map(\.rule)
    ) {
        _ in ConvertigoScriptCodec()
    }
}
