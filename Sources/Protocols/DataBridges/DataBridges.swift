import SquallCore
import SquallWeb

/// dataBridges: channels, RPC and client functions, through a router that every library dials.
public enum DataBridges {
    /// For a list of protocols, or a `Blueprint`.
    public static let description: ProtocolDescription = description(functions: [:])

    /// The protocol, with functions written in Swift. A scenario serves one by its name here, as in `{swift: add}`.
    public static func description(functions: [String: Function]) -> ProtocolDescription {
        let functions = FunctionRegistry(functions)
        let (client, backend) = (Library.clientRole(functions), Library.backendRole(functions))
        return ProtocolDescription(
            "databridges", "Channels, RPC and client functions over Socket.IO",
            roles: [SquallDataBridges.Router.role, client, backend, peer]
        ).judged(
            by: RuleChecking(
                rules, checker: { DataBridgesChecker(nodeCount: $0) }, interpreter: { DataBridgesInterpreter($0) })
        ).checked(by: captureRequirements).explored(by: faultProfile(client: client, backend: backend))
    }

    private static let rules: [(number: Int, rule: Rule)] = WebRule.entries + DataBridgesRule.entries

    private static let peer: Role = ScriptedPeer.role(
        server: SquallDataBridges.Router.role.name, options: [CommonOptions.key.field, CommonOptions.secret.field],
        rules: rules.map(\.rule)
    ) { DataBridgesScriptCodec($0) }
}
