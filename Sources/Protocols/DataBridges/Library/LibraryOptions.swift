import SquallCodecs
import SquallCore

/// The options of a client or a backend. A class, so that a whole group shares one copy.
final class LibraryOptions {
    /// What the application's `access_token` function does.
    enum TokenSource: String, CaseIterable, SettingValue {
        case valid, forged, refused, empty, ask, none
    }

    private static let routers: Key<[NodeID]> = Key(
        "routers", .nodes(role: "router"),
        "The routers to dial; all by default. Libraries spread over "
            + "them by index, and move to the next after a failed attempt")
    private static let authURL: Key<Bytes> = Key("auth_url", .text, default: Login.path, "The path to log in at")
    private static let encrypted: Key<Bool> = Key(
        "encrypted", .flag, default: false, "Dial the secure port, which to a real router means TLS")
    private static let revision: Key<SocketIO.Revision> = Key(
        "engine_io", default: .three, "The revision of Engine.IO. The vendor's Node libraries speak 4")
    private static let retriesLogin: Key<Bool?> = Key(
        "retry_first_login", .flag, "Whether a first login that fails is tried again; by default only a backend's is"
    ).only(ReconnectSchedule.reconnects)
    private static let prefixesCodes: Key<Bool> = Key(
        "prefix_router_codes", .flag, default: false, "Put ERR_ before the router's codes, as the real libraries do")
    private static let tokens: Key<TokenSource> = Key(
        "access_token", default: .valid,
        "The trust token that the application gives when it is asked. ask leaves the "
            + "answer to a give_token step, and with none the application has no token function")
    private static let sysid: Key<Bytes?> = Key(
        "sysid", .text, "The name that others see on presence and system channels; the node's name by default")
    private static let mayPublish: Key<Bool> = Key(
        "token_publish", .flag, default: true, "The pub claim of the client's tokens, which lets it publish"
    ).only(signsTokens)
    private static let signsTokens: Condition = .with(tokens, .valid, .forged, .ask)
    private static let offersFunctions: Key<Bool?> = Key(
        "cf_enable", .flag, "Whether backends may call its functions; by default, if it has cf")

    private static func clientFunctions(_ shelf: FunctionRegistry) -> Key<Named<Settings>?> {
        Key(
            "cf", .named(.record(shelf.fields)),
            "The client's functions, by name. An empty mapping leaves them to regfn steps"
        )
        .only(Condition("without cf_enable: false") { $0.settings[offersFunctions] != false })
    }

    private static func servers(_ shelf: FunctionRegistry) -> Key<Named<Named<Settings>>?> {
        let key = Key<Named<Named<Settings>>?>(
            "rpc", .named(.named(.record(shelf.fields))),
            "The RPC servers that the backend registers, as {SERVER: {FUNCTION: {...}}}")
        return key.checking { situation in
            (situation.settings[key]?.entries ?? []).filter { NameKind(of: $0.name) == nil }.map {
                "has '\($0.name.text)', which cannot be registered; \(NameKind.rule)"
            }
        }
    }

    static func fields(isBackend: Bool, _ shelf: FunctionRegistry) -> [Field] {
        let own =
            isBackend
            ? [servers(shelf).field]
            : [tokens.field, mayPublish.field, offersFunctions.field, clientFunctions(shelf).field]
        let secret = isBackend ? CommonOptions.secret : CommonOptions.secret.only(signsTokens)
        return [
            routers.field, CommonOptions.key.field, secret.field, authURL.field, encrypted.field,
            revision.field,
            retriesLogin.field, prefixesCodes.field, sysid.field,
        ] + ReconnectSchedule.fields + own
    }

    let isBackend: Bool
    let routers: [NodeID]
    let port: UInt16
    let key: Bytes
    let secret: Bytes
    let authURL: Bytes
    let revision: SocketIO.Revision
    let schedule: ReconnectSchedule
    let retriesLogin: Bool
    let prefixesCodes: Bool
    let tokens: TokenSource
    let sysid: Bytes?
    let mayPublish: Bool
    let offersFunctions: Bool
    let hasClientFunctions: Bool
    let servers: [Bytes]
    let functions: [FunctionName: DataBridges.Function]
    private let defects: [LibraryDefect]

    init(_ settings: Settings, isBackend: Bool, _ shelf: FunctionRegistry) {
        self.isBackend = isBackend
        routers = settings[Self.routers]
        port = settings[Self.encrypted] ? Endpoint.securePort : Endpoint.webPort
        (key, secret) = (settings[CommonOptions.key], settings[CommonOptions.secret])
        authURL = settings[Self.authURL].escapedAsTarget
        revision = settings[Self.revision]
        schedule = ReconnectSchedule(settings)
        retriesLogin = settings[Self.retriesLogin] ?? isBackend
        prefixesCodes = settings[Self.prefixesCodes]
        (tokens, sysid, mayPublish) = (settings[Self.tokens], settings[Self.sysid], settings[Self.mayPublish])
        defects = LibraryDefect.chosen(in: settings)

        let (own, served) = (settings[Self.clientFunctions(shelf)], settings[Self.servers(shelf)]?.entries ?? [])
        hasClientFunctions = own != nil
        offersFunctions = settings[Self.offersFunctions] ?? hasClientFunctions
        servers = served.map(\.name)
        var functions: [FunctionName: DataBridges.Function] = [:]
        for (server, declared) in served + (own.map { [(Bytes(), $0)] } ?? []) {
            for (name, keys) in declared.entries {
                functions[FunctionName(server: server, name: name)] = shelf.function(keys)
            }
        }
        self.functions = functions
    }

    func has(_ defect: LibraryDefect) -> Bool { !defects.isEmpty && defects.contains(defect) }
}

extension SocketIO.Revision: SettingValue {}
