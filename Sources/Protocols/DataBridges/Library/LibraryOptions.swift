import SquallCodecs
import SquallCore

/// The options of a client or a backend. A class, so that a whole group shares one copy.
final class LibraryOptions {
    /// What the application's `access_token` function does.
    enum TokenSource: String, CaseIterable, SettingValue {
        case valid, forged, refused, empty, ask, none
    }

    private static let tokens: Key<TokenSource> = Key(
        "access_token", default: .valid,
        "The trust token that the application gives when it is asked. ask leaves the "
            + "answer to a give_token step, and with none the application has no token function")
    private static let signsTokens: Condition = .with(tokens, .valid, .forged, .ask)
    private static let offersFunctions: Key<Bool?> = Key(
        "cf_enable", .flag, "Whether backends may call its functions; by default, if it has cf")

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
    /// By the keys of their names.
    let functions: NumberMap<DataBridges.Function>
    private let defects: [LibraryDefect]

    /// Which options there are depends on the role and on the functions that were written in Swift.
    init(_ read: inout OptionReader, isBackend: Bool, _ registry: FunctionRegistry) {
        self.isBackend = isBackend
        routers = read.nodes(
            "routers", ofRole: "router",
            "The routers to dial; all by default. Libraries spread over "
                + "them by index, and move to the next after a failed attempt")
        key = read(CommonOptions.key)
        secret = read(CommonOptions.secret) { isBackend ? $0 : $0.only(Self.signsTokens) }
        let path: Bytes = read("auth_url", .text, default: Login.path, "The path to log in at")
        authURL = path.escapedAsTarget
        let isEncrypted: Bool = read(
            "encrypted", .flag, default: false, "Dial the secure port, which means TLS")
        port = isEncrypted ? Endpoint.securePort : Endpoint.webPort
        revision = read("engine_io", default: .three, "The revision of Engine.IO. The vendor's Node libraries speak 4")
        retriesLogin =
            read(
                "retry_first_login", .flag,
                "Whether a first login that fails is tried again; by default only a backend's is"
            ) { $0.only(ReconnectSchedule.reconnects) } ?? isBackend
        prefixesCodes = read(
            "prefix_router_codes", .flag, default: false, "Put ERR_ before the router's codes, as the real libraries do"
        )
        sysid = read(
            "sysid", .text, "The name that others see on presence and system channels; the node's name by default")
        schedule = ReconnectSchedule(&read)
        defects = LibraryDefect.chosen(in: read.settings)

        if isBackend {
            let served = Self.rpcServers(&read, registry)
            servers = served.map(\.name)
            functions = registry.functions(of: served)
            tokens = .valid
            mayPublish = true
            offersFunctions = false
            hasClientFunctions = false
        } else {
            tokens = read(Self.tokens)
            mayPublish = read(
                "token_publish", .flag, default: true, "The pub claim of the client's tokens, which lets it publish"
            ) { $0.only(Self.signsTokens) }
            let isEnabled = read(Self.offersFunctions)
            let own = Self.clientFunctions(&read, registry)
            servers = []
            functions = registry.functions(of: own.map { [(Bytes(), $0)] } ?? [])
            offersFunctions = isEnabled ?? (own != nil)
            hasClientFunctions = own != nil
        }
    }

    private static func rpcServers(_ read: inout OptionReader, _ registry: FunctionRegistry) -> [(
        name: Bytes, value: Named<Settings>
    )] {
        let servers: Named<Named<Settings>>? = read(
            "rpc", .named(.named(.record(registry.fields))),
            "The RPC servers that the backend registers, as {SERVER: {FUNCTION: {...}}}"
        ) { key in
            key.checking { situation in
                (situation.settings[key]?.entries ?? []).filter { NameKind(of: $0.name) == nil }.map {
                    "has '\($0.name.text)', which cannot be registered; \(NameKind.rule)"
                }
            }
        }
        return servers?.entries ?? []
    }

    private static func clientFunctions(_ read: inout OptionReader, _ registry: FunctionRegistry) -> Named<Settings>? {
        read(
            "cf", .named(.record(registry.fields)),
            "The client's functions, by name. An empty mapping leaves them to regfn steps"
        ) { key in
            key.only(Condition("without cf_enable: false") { $0.settings[offersFunctions] != false })
        }
    }

    func has(_ defect: LibraryDefect) -> Bool { !defects.isEmpty && defects.contains(defect) }
}

extension SocketIO.Revision: SettingValue {}
