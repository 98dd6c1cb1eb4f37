import SquallCore
import SquallWeb

/// MigratoryData: subjects, served by a cluster that recovers what a client misses in a failover.
public enum MigratoryData {
    /// For a list of protocols, or a `Blueprint`.
    public static let description: ProtocolDescription = ProtocolDescription(
        "migratorydata", "Subjects on a replicated cluster, in a framing of Squall's own",
        roles: [SquallMigratoryData.Server.role, SquallMigratoryData.Client.role, peer]
    ).judged(
        by: RuleChecking(
            rules, checker: { MigratoryDataChecker(nodeCount: $0) }, interpreter: { MigratoryDataInterpreter($0) })
    )
    .checked(by: captureRequirements).explored(by: .migratoryData)

    private static let rules: [(number: Int, rule: Rule)] = WebRule.entries + MigratoryDataRule.entries

    private static let peer: Role = ScriptedPeer.role(
        server: SquallMigratoryData.Server.role.name, options: [CommonOptions.secret.field], rules: rules.map(\.rule)
    ) { MigratoryDataScriptCodec($0) }
}
